// The matrix product with 16-bit weights.
#pragma once

#include "simd/generic/product.h"

namespace l1face::simd {
namespace {

/// For a layer so large that reading its weights is all of its time: they are half as wide, and widened in registers.
template <class Isa>
struct ShortTile {
  using Operands = ShortProduct;
  static constexpr size_t kPixels = 4;
  static constexpr size_t kNarrowPixels = 4;

  template <size_t Pixels, size_t Vectors>
  L1FACE_INLINE static void run(const ShortProduct& product, const Finish& finish, size_t pixel, size_t channel) {
    using F = Floats<Isa>;
    F sums[Pixels][Vectors];
    L1FACE_UNROLL for (size_t p = 0; p < Pixels; ++p) {
      L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) sums[p][v] = F(0.0F);
    }
    const float* in = product.in + pixel * product.in_stride;
    const int16_t* weights = product.weights + channel * product.depth;
    for (size_t k = 0; k < product.depth; k += 2, weights += 2 * Vectors * F::size) {
      read_ahead<Vectors * sizeof(F)>(reinterpret_cast<const uint8_t*>(weights));
      L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) {
        const Ints<Isa> pair = load_bytes<Isa>(weights + 2 * v * F::size);
        const F first = xsimd::batch_cast<float>((pair << 16) >> 16);
        const F second = xsimd::batch_cast<float>(pair >> 16);
        L1FACE_UNROLL for (size_t p = 0; p < Pixels; ++p) {
          const float* two = in + p * product.in_stride + k;
          sums[p][v] += multiply_add(F(two[0]), first, F(two[1]) * second);
        }
      }
    }
    L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) {
      const F scale = F::load_aligned(product.weight_scales + channel + v * F::size);
      const F bias = F::load_aligned(finish.bias + channel + v * F::size);
      L1FACE_UNROLL for (size_t p = 0; p < Pixels; ++p) sums[p][v] = multiply_add(sums[p][v], scale, bias);
    }
    finish_tile<Isa>(sums, finish, pixel, channel);
  }
};

template <class Isa>
void multiply_shorts(const ShortProduct& product, const Finish& finish) noexcept {
  multiply_panels<Isa, ShortTile<Isa>>(product, finish, 0);
}

}  // namespace
}  // namespace l1face::simd
