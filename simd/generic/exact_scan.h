// The kernels that every exact search needs.
#pragma once

#include "simd/generic/block_product.h"

namespace l1face::simd {
namespace {

template <class Isa>
float dot(const float* a, const float* b, size_t dim) noexcept {
  using F = Floats<Isa>;
  constexpr size_t kSums = kDimStep / F::size;
  F sums[kSums];
  L1FACE_UNROLL for (F& sum : sums) sum = F(0.0F);
  for (size_t i = 0; i < dim; i += kDimStep) {
    L1FACE_UNROLL for (size_t s = 0; s < kSums; ++s) {
      sums[s] = multiply_add(F::load_unaligned(a + i + s * F::size), F::load_unaligned(b + i + s * F::size), sums[s]);
    }
  }
  L1FACE_UNROLL for (size_t s = 1; s < kSums; ++s) sums[0] += sums[s];
  return sum_of_lanes(sums[0]);
}

template <class Isa>
Rounding round(const float* vector, size_t dim, RoundingLimits limits, int8_t* values) noexcept {
  using F = Floats<Isa>;
  alignas(kLineBytes) static constexpr float kFirstHalf[]{1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0};
  F largest(kSmallestRange);
  float square = 0;
  float half_square = 0;
  for (size_t run = 0; run < dim; run += kRunValues) {
    F squares(0.0F);
    for (size_t i = run; i < lesser(run + kRunValues, dim); i += F::size) {
      const F value = F::load_unaligned(vector + i);
      largest = Isa::larger_magnitude(largest, value);
      squares = multiply_add(value, value, squares);
    }
    const float both = sum_of_lanes(squares);
    const float first = sum_of_lanes(squares * F::load_aligned(kFirstHalf));
    half_square = greater(half_square, greater(first, both - first));
    square += both;
  }
  const float least = greater(largest_lane(largest) / limits.value, __builtin_sqrtf(half_square) / limits.half_length);
  const auto scale = __builtin_bit_cast(float, (__builtin_bit_cast(uint32_t, least) + 0xFFFF) & 0xFFFF0000);
  F values_length(0.0F);
  F error_length(0.0F);
  for (size_t i = 0; i < dim; i += F::size) {
    const F steps = F::load_unaligned(vector + i) * (1 / scale);
    const Ints<Isa> integers = Isa::nearest(steps);
    Isa::narrow(integers, values + i);
    const F rounded = xsimd::batch_cast<float>(integers);
    values_length = multiply_add(rounded, rounded, values_length);
    error_length = multiply_add(steps - rounded, steps - rounded, error_length);
  }
  return {scale, __builtin_sqrtf(square), __builtin_sqrtf(sum_of_lanes(values_length)),
          __builtin_sqrtf(sum_of_lanes(error_length))};
}

template <class Isa>
float bound_scores(const BoundScan& given) noexcept {
  using F = Floats<Isa>;
  constexpr size_t kVectors = kBlockFaces / F::size;
  const BoundScan scan = given;  // A copy that no store can alias stays in registers.
  Multiplier<Isa> query;
  query.prepare(scan.query, 0, scan.dim, scan.query.slack);
  F peak(-kInfinity);
  for (size_t face = 0; face < scan.block_count * kBlockFaces; face += kBlockFaces) {
    const Lanes<Isa> lanes(scan.blocks, scan.dim, face);
    Ints<Isa> sums[1][kVectors];
    multiply_lanes<Isa, 8 / kVectors>(sums, &query, lanes, 0, scan.dim,
                                      [](const uint8_t* row) { read_ahead<kDimStep * kBlockFaces>(row); });
    L1FACE_UNROLL for (size_t v = 0; v < kVectors; ++v) {
      const F bound = bound_of<Isa>(sums[0][v], lanes.scale(v), F(scan.query.scale), lanes.bias(v));
      bound.store_aligned(scan.bounds + face + v * F::size);
      peak = xsimd::max(peak, bound);
    }
  }
  return largest_lane(peak);
}

template <class Isa>
size_t select(const float* values, size_t count, float floor, uint32_t* positions) noexcept {
  using F = Floats<Isa>;
  size_t found = 0;
  for (uint32_t first = 0; first < count; first += kBlockFaces) {
    uint32_t hits = 0;
    L1FACE_UNROLL for (size_t i = 0; i < kBlockFaces; i += F::size) {
      hits |= Isa::at_least(F::load_aligned(values + first + i), F(floor)) << i;
    }
    for (; hits != 0; hits &= hits - 1) positions[found++] = first + __builtin_ctz(hits);
  }
  return found;
}

}  // namespace
}  // namespace l1face::simd
