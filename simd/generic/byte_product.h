// The matrix product in 8-bit integers. Each pixel gets its own scale as it is rounded, so no calibration is needed,
// and a result does not depend on which other pixels were in the call.
#pragma once

#include "simd/generic/product.h"

namespace l1face::simd {
namespace {

/// Lane i is the largest lane of `of(first + i)`, once Count is the number of lanes. That takes three operations a
/// pixel, where reducing each by itself would take eight.
template <class F, size_t Count, class Of>
L1FACE_INLINE F largest_of_each(size_t first, const Of& of) {
  if constexpr (Count == 1) {
    return of(first);
  } else {
    const F low = largest_of_each<F, Count / 2>(first, of);
    const F high = largest_of_each<F, Count / 2>(first + Count / 2, of);
    return xsimd::max(alternate_lanes<0>(low, high), alternate_lanes<1>(low, high));
  }
}

/// Stores bytes as `dot4` takes them: with 128 added to signed values, and then less what as_operand would take off.
template <class Isa, bool Signed>
void round_pixels(const ByteProduct& product, size_t pixels) {
  using F = Floats<Isa>;
  constexpr float kLimit = Signed ? 127 : 255;
  constexpr float kOffset = (Signed ? 128 : 0) - (128 - Isa::kUnsignedBias);
  const size_t depth = product.depth;
  for (size_t first = 0; first < pixels; first += F::size) {
    const size_t count = lesser(F::size, pixels - first);
    const float* const in = product.in + first * product.in_stride;
    F largest[F::size];
    for (size_t p = 0; p < F::size; ++p) {
      F peak(kSmallestRange);
      for (size_t k = 0; k < (p < count ? depth : 0); k += F::size) {
        const F value = F::load_aligned(in + p * product.in_stride + k);
        peak = xsimd::max(peak, Signed ? xsimd::abs(value) : value);
      }
      largest[p] = peak;
    }
    const F range = largest_of_each<F, F::size>(0, [&](size_t p) { return largest[p]; });
    alignas(kLineBytes) float steps[F::size];
    (F(kLimit) / range).store_aligned(steps);
    (range * (1 / kLimit)).store_aligned(product.pixel_scales + first);
    uint8_t* out = product.bytes + first * depth;
    for (size_t p = 0; p < count; ++p, out += depth) {
      const float* const values = in + p * product.in_stride;
      const F factor(steps[p]);
      const auto rounded = [&](size_t k) {
        return Isa::nearest(xsimd::fma(F::load_aligned(values + k), factor, F(kOffset)));
      };
      size_t k = 0;
      for (; k + 4 * F::size <= depth; k += 4 * F::size) {
        Isa::pack_operands(rounded(k), rounded(k + F::size), rounded(k + 2 * F::size), rounded(k + 3 * F::size))
            .store_unaligned(out + k);
      }
      for (; k < depth; k += F::size) Isa::narrow(rounded(k), out + k);
    }
  }
}

template <class Isa>
struct ByteTile {
  using Operands = ByteProduct;
  /// Without a fused dot product, two registers go to its steps.
  static constexpr size_t kPixels = Isa::kSignedLimit == 127 ? 6 : 4;

  template <size_t Pixels, size_t Vectors>
  L1FACE_INLINE static void run(const ByteProduct& product, const Finish& finish, size_t pixel, size_t channel) {
    using F = Floats<Isa>;
    using I = Ints<Isa>;
    const size_t depth = product.depth;
    const int zero = (product.is_signed ? 128 : 0) - (128 - Isa::kUnsignedBias);
    I sums[Pixels][Vectors];
    L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) {
      const I excess = I::load_aligned(product.weight_sums + channel + v * I::size) << 7;
      const I start = zero == 0 ? I(0) : zero > 0 ? -excess : excess;
      L1FACE_UNROLL for (size_t p = 0; p < Pixels; ++p) sums[p][v] = start;
    }
    const uint8_t* in = product.bytes + pixel * depth;
    const int8_t* weights = product.weights + channel * depth;
    for (size_t k = 0; k < depth; k += 4, weights += Vectors * sizeof(I)) {
      I column[Vectors];
      L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) column[v] = load_bytes<Isa>(weights + v * sizeof(I));
      L1FACE_UNROLL for (size_t p = 0; p < Pixels; ++p) {
        const I four = broadcast_four_bytes<Isa>(in + p * depth + k);
        L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) sums[p][v] = Isa::dot4(sums[p][v], four, column[v]);
      }
    }
    F values[Pixels][Vectors];
    L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) {
      const F scale = F::load_aligned(product.weight_scales + channel + v * F::size);
      const F bias = F::load_aligned(finish.bias + channel + v * F::size);
      L1FACE_UNROLL for (size_t p = 0; p < Pixels; ++p) {
        values[p][v] = xsimd::fma(xsimd::batch_cast<float>(sums[p][v]) * product.pixel_scales[pixel + p], scale, bias);
      }
    }
    finish_tile(values, finish, pixel, channel);
  }
};

template <class Isa>
void multiply_bytes(const ByteProduct& product, const Finish& finish) noexcept {
  (product.is_signed ? round_pixels<Isa, true> : round_pixels<Isa, false>)(product, finish.pixels);
  multiply_panels<Isa, ByteTile<Isa>>(product, finish, 0);
}

}  // namespace
}  // namespace l1face::simd
