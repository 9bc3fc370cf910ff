// The kernels of exact search.
#pragma once

#include "simd/generic/vectors.h"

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
Rounding round(const float* vector, const float* centre, size_t dim, int limit, int8_t* values) noexcept {
  using F = Floats<Isa>;
  const auto offset_at = [&](size_t i) { return F::load_unaligned(vector + i) - F::load_unaligned(centre + i); };
  F largest(kSmallestRange);
  for (size_t i = 0; i < dim; i += F::size) largest = xsimd::max(largest, xsimd::abs(offset_at(i)));
  const float steps = static_cast<float>(limit) / largest_lane(largest);
  F length(0.0F);
  F values_length(0.0F);
  F error_length(0.0F);
  F sum(0.0F);
  for (size_t i = 0; i < dim; i += F::size) {
    const F offset = offset_at(i);
    const F rounded = xsimd::batch_cast<float>(Isa::nearest(offset * steps));
    const F error = offset * steps - rounded;
    Isa::narrow(xsimd::batch_cast<int32_t>(rounded), values + i);
    length = multiply_add(offset, offset, length);
    values_length = multiply_add(rounded, rounded, values_length);
    error_length = multiply_add(error, error, error_length);
    sum += rounded;
  }
  return {1 / steps, __builtin_sqrtf(sum_of_lanes(length)), __builtin_sqrtf(sum_of_lanes(values_length)),
          __builtin_sqrtf(sum_of_lanes(error_length)), static_cast<int32_t>(sum_of_lanes(sum))};
}

/// Scores `Queries` queries, from `first` on, against `Vectors` vectors of faces at a time. Where that makes too few
/// accumulators to hide the dot product's latency, each sum is split into `Splits` parts.
template <class Isa, size_t Queries, size_t Vectors, size_t Splits>
void bound_group(const BoundScan& scan, size_t first, Prefetch next) {
  using F = Floats<Isa>;
  using I = Ints<Isa>;
  const RoundedQuery* queries = scan.queries + first;
  const size_t dim = scan.dim;
  const size_t faces = scan.block_count * kBlockFaces;
  float* const bounds = scan.bounds + first * faces;
  Prefetcher prefetcher(next, faces / (Vectors * F::size) * (dim / kDimStep));

  const int8_t* values[Queries];
  int32_t starts[Queries];
  float scales[Queries];
  F peaks[Queries];
  L1FACE_UNROLL for (size_t q = 0; q < Queries; ++q) {
    values[q] = queries[q].values;
    starts[q] = queries[q].slack - Isa::kUnsignedBias * queries[q].sum;
    scales[q] = queries[q].scale;
    peaks[q] = F(-kInfinity);
  }

  for (size_t face = 0; face < faces; face += Vectors * F::size) {
    const uint8_t* block = scan.blocks + face / kBlockFaces * (dim * kBlockFaces + kBlockTrailerBytes);
    const uint8_t* lanes = block + face % kBlockFaces * 4;
    I sums[Splits][Queries][Vectors];
    L1FACE_UNROLL for (size_t s = 0; s < Splits; ++s) {
      L1FACE_UNROLL for (size_t q = 0; q < Queries; ++q) {
        L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) sums[s][q][v] = I(s == 0 ? starts[q] : 0);
      }
    }
    for (size_t i = 0; i < dim; i += kDimStep, lanes += kDimStep * kBlockFaces) {
      if constexpr (Queries > 1) {
        prefetcher.step();
      } else {
        read_ahead<kDimStep * kBlockFaces>(lanes);
      }
      L1FACE_UNROLL for (size_t step = 0; step < kDimStep / 4; ++step) {
        I operands[Vectors];
        L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) {
          operands[v] = Isa::as_operand(load_bytes<Isa>(lanes + step * 4 * kBlockFaces + v * sizeof(I)));
        }
        L1FACE_UNROLL for (size_t q = 0; q < Queries; ++q) {
          const I four = broadcast_four_bytes<Isa>(values[q] + i + step * 4);
          L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) {
            I& sum = sums[step % Splits][q][v];
            sum = Isa::dot4(sum, operands[v], four);
          }
        }
      }
    }
    const auto* trailer = reinterpret_cast<const float*>(lanes);
    L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) {
      const F scale = F::load_aligned(trailer + v * F::size);
      const F bias = F::load_aligned(trailer + kBlockFaces + v * F::size);
      L1FACE_UNROLL for (size_t q = 0; q < Queries; ++q) {
        L1FACE_UNROLL for (size_t s = 1; s < Splits; ++s) sums[0][q][v] += sums[s][q][v];
        const F bound = multiply_add(xsimd::batch_cast<float>(sums[0][q][v]) * scale, F(scales[q]), bias);
        bound.store_aligned(bounds + q * faces + face + v * F::size);
        peaks[q] = xsimd::max(peaks[q], bound);
      }
    }
  }
  L1FACE_UNROLL for (size_t q = 0; q < Queries; ++q) scan.peaks[first + q] = largest_lane(peaks[q]);
}

template <class Isa>
void bound_scores(const BoundScan& scan) noexcept {
  constexpr size_t kMany = Isa::kRegisters / 4;  // With two vectors of faces, sums take half of the registers.
  constexpr size_t kBlockVectors = kBlockFaces / Floats<Isa>::size;
  Prefetch next = scan.next;
  for (size_t q = 0; q < scan.query_count; next.bytes = 0) {
    if (scan.query_count - q >= kMany) {
      bound_group<Isa, kMany, 2, 1>(scan, q, next);
      q += kMany;
    } else if (scan.query_count - q >= 2) {
      bound_group<Isa, 2, 2, 2>(scan, q, next);
      q += 2;
    } else {
      bound_group<Isa, 1, kBlockVectors, 8 / kBlockVectors>(scan, q, next);
      q += 1;
    }
  }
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
