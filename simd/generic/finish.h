// The end of a layer, applied to sums while they are still in registers.
#pragma once

#include "simd/generic/vectors.h"

namespace l1face::simd {
namespace {

/// Calls `visit(address, pixel, vector)` over a tile of a tensor. One pointer walks down it: left alone, the compiler
/// would work out every address once for all tensors, and then spill them.
template <class F, size_t Pixels, size_t Vectors, class Float, class Visit>
L1FACE_INLINE void over_tile(Float* corner, size_t stride, Visit visit) {
  L1FACE_UNROLL for (size_t p = 0; p < Pixels; ++p, corner += stride) {
    asm("" : "+r"(corner));
    L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) visit(corner + v * F::size, p, v);
  }
}

/// Finishes a tile of sums that already hold the bias. Each choice is made once for the whole tile.
template <class Isa, class F, size_t Pixels, size_t Vectors>
L1FACE_INLINE void finish_tile(F (&sums)[Pixels][Vectors], const Finish& finish, size_t pixel, size_t channel) {
  const size_t corner = pixel * finish.channels + channel;
  const auto each = [&](auto change) __attribute__((always_inline)) {
    L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) {
      L1FACE_UNROLL for (size_t p = 0; p < Pixels; ++p) sums[p][v] = change(sums[p][v], v);
    }
  };
  if (finish.residual != nullptr) {
    over_tile<F, Pixels, Vectors>(finish.residual + corner, finish.channels,
                                  [&](const float* from, size_t p, size_t v) { sums[p][v] += F::load_aligned(from); });
  }
  if (const float* slope = finish.activation.slope) {
    each([&](F sum, size_t v) { return Isa::leaky(sum, F::load_aligned(slope + channel + v * F::size)); });
  }
  if (const float low = finish.activation.low; low > -kInfinity) {
    each([&](F sum, size_t /*v*/) { return xsimd::max(sum, F(low)); });
  }
  if (const float high = finish.activation.high; high < kInfinity) {
    each([&](F sum, size_t /*v*/) { return xsimd::min(sum, F(high)); });
  }
  over_tile<F, Pixels, Vectors>(finish.out + corner, finish.channels,
                                [&](float* to, size_t p, size_t v) { sums[p][v].store_aligned(to); });
}

}  // namespace
}  // namespace l1face::simd
