// The end of a layer, applied to sums while they are still in registers.
#pragma once

#include "simd/generic/vectors.h"

namespace l1face::simd {
namespace {

template <class F>
L1FACE_INLINE F leaky(F value, F slope) {
  return xsimd::fma(xsimd::min(value, F(0.0F)), slope, xsimd::max(value, F(0.0F)));
}

/// Finishes a tile of sums that already hold the bias. Each choice is made once for the whole tile.
template <class F, size_t Pixels, size_t Vectors>
L1FACE_INLINE void finish_tile(F (&sums)[Pixels][Vectors], const Finish& finish, size_t pixel, size_t channel) {
  const size_t stride = finish.channels;
  const size_t corner = pixel * stride + channel;
  const auto each = [&](auto apply) __attribute__((always_inline)) {
    L1FACE_UNROLL for (size_t p = 0; p < Pixels; ++p) {
      L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) apply(sums[p][v], p * stride, v * F::size);
    }
  };
  if (const float* residual = finish.residual) {
    each([&](F& sum, size_t row, size_t lane) { sum += F::load_aligned(residual + corner + row + lane); });
  }
  if (const float* slope = finish.activation.slope) {
    each([&](F& sum, size_t /*row*/, size_t lane) { sum = leaky(sum, F::load_aligned(slope + channel + lane)); });
  }
  if (const float low = finish.activation.low; low > -kInfinity) {
    each([&](F& sum, size_t /*row*/, size_t /*lane*/) { sum = xsimd::max(sum, F(low)); });
  }
  if (const float high = finish.activation.high; high < kInfinity) {
    each([&](F& sum, size_t /*row*/, size_t /*lane*/) { sum = xsimd::min(sum, F(high)); });
  }
  float* const out = finish.out + corner;
  each([&](F& sum, size_t row, size_t lane) { sum.store_aligned(out + row + lane); });
}

}  // namespace
}  // namespace l1face::simd
