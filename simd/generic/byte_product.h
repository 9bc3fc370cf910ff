// The matrix product in 8-bit integers.
#pragma once

#include "simd/generic/product.h"

namespace l1face::simd {
namespace {

/// Adds the products of 16 inputs, from `k` on. With two sums for each vector, they take turns.
template <class Isa, size_t Vectors, size_t Pixels, size_t Sums>
L1FACE_INLINE void add_sixteen(Ints<Isa> (&sums)[Pixels][Sums], const uint8_t* const (&in)[Pixels], size_t k,
                               const int8_t* weights) {
  using I = Ints<Isa>;
  [[maybe_unused]] Words<Isa> words[Pixels][Vectors];
  L1FACE_UNROLL for (size_t step = 0; step < 4; ++step) {
    I column[Vectors];
    L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) column[v] =
        load_bytes<Isa>(weights + (step * Vectors + v) * sizeof(I));
    L1FACE_UNROLL for (size_t p = 0; p < Pixels; ++p) {
      const I four = broadcast_four_bytes<Isa>(in[p] + k + 4 * step);
      L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) {
        I& sum = sums[p][(step * Vectors + v) % Sums];
        if constexpr (kSumsInWords<Isa>) {
          const auto pairs = __builtin_bit_cast(Words<Isa>, Isa::multiply_pairs(four, column[v]));
          words[p][v] = in_register(step == 0 ? pairs : words[p][v] + pairs);
          if (step == 3) sum = Isa::dot2(sum, __builtin_bit_cast(I, words[p][v]), I(0x00010001));
        } else {
          sum = Isa::dot4(sum, four, column[v]);
        }
      }
    }
  }
}

/// A pointwise layer has too little work a tile to pay for a loop over taps.
template <class Isa, bool Pointwise>
struct ByteTile {
  using Operands = ByteProduct;
  /// Sums in 16 bits need registers of their own.
  static constexpr size_t kPixels = kSumsInWords<Isa> ? 3 : 6;
  static constexpr size_t kNarrowPixels = kSumsInWords<Isa> ? 4 : 8;

  template <size_t Pixels, size_t Vectors>
  L1FACE_INLINE static void run(const ByteProduct& product, const Finish& finish, size_t pixel, size_t channel) {
    using F = Floats<Isa>;
    using I = Ints<Isa>;
    const size_t depth = product.depth;
    const size_t taps = Pointwise ? 1 : product.taps;
    const size_t panel_bytes = taps * depth * Vectors * F::size;
    const int8_t* weights = product.weights + channel * taps * depth;
    // Each of the first tiles fetches two lines a step of the panel that comes next.
    constexpr size_t kFetched = 2 * kLineBytes;
    constexpr size_t kFetchingTiles = (kChannelStep * Vectors * F::size + kFetched - 1) / kFetched;
    const bool is_last = channel + Vectors * F::size == finish.channels;
    const int8_t* ahead = is_last ? static_cast<const int8_t*>(product.next_weights) : weights + panel_bytes;
    const size_t tile = pixel / Pixels;
    const size_t ahead_step = tile < kFetchingTiles ? kFetched : 0;
    ahead += tile * taps * depth / kChannelStep * ahead_step;

    F values[Pixels][Vectors];
    alignas(kLineBytes) float earlier_taps[Pixels][Vectors][F::size];
    const uint8_t* const* pixels = product.in + pixel;
    const int32_t* corrections = product.corrections + channel;
    for (size_t tap = 0;; pixels += finish.pixels, corrections += finish.channels) {
      constexpr size_t kSplits =
          Vectors == 1 && !kSumsInWords<Isa> ? 2 : 1;  // Too few sums would wait for their own last step.
      I sums[Pixels][Vectors * kSplits];
      const uint8_t* in[Pixels];
      L1FACE_UNROLL for (size_t p = 0; p < Pixels; ++p) {
        in[p] = pixels[p];
        L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) sums[p][v] = I::load_aligned(corrections + v * I::size);
        if constexpr (kSplits == 2) sums[p][1] = I(0);
      }
      size_t k = 0;
      do {
        __builtin_prefetch(ahead, 0, 2);
        __builtin_prefetch(ahead + kLineBytes, 0, 2);
        ahead += ahead_step;
        add_sixteen<Isa, Vectors>(sums, in, k, weights);
        weights += kChannelStep * Vectors * F::size;
      } while ((k += kChannelStep) != depth);

      if constexpr (kSplits == 2) {
        L1FACE_UNROLL for (size_t p = 0; p < Pixels; ++p) sums[p][0] += sums[p][1];
      }
      const auto each = [&](auto apply) __attribute__((always_inline)) {
        L1FACE_UNROLL for (size_t p = 0; p < Pixels; ++p) {
          const auto scale = __builtin_bit_cast(F, broadcast_four_bytes<Isa>(in[p] + depth));
          L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) {
            apply(values[p][v], xsimd::batch_cast<float>(sums[p][v]), scale, earlier_taps[p][v]);
          }
        }
      };
      if (tap == 0) {
        each([](F& value, F sum, F scale, const float* /*earlier*/) { value = sum * scale; });
      } else {
        each([](F& value, F sum, F scale, const float* earlier) {
          value = multiply_add(sum, scale, F::load_aligned(earlier));
        });
      }
      if (++tap == taps) break;
      each([](F& value, F /*sum*/, F /*scale*/, float* earlier) { value.store_aligned(earlier); });
      asm("" : "+m"(earlier_taps));  // Or the compiler tries to keep them in the registers that the sums need.
    }
    L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) {
      const F scale = F::load_aligned(product.weight_scales + channel + v * F::size);
      const F bias = F::load_aligned(finish.bias + channel + v * F::size);
      L1FACE_UNROLL for (size_t p = 0; p < Pixels; ++p) values[p][v] = multiply_add(values[p][v], scale, bias);
    }
    finish_tile<Isa>(values, finish, pixel, channel);
  }
};

template <class Isa>
void multiply_bytes(const ByteProduct& product, const Finish& finish) noexcept {
  if (product.taps == 1) return multiply_panels<Isa, ByteTile<Isa, true>>(product, finish, 0);
  multiply_panels<Isa, ByteTile<Isa, false>>(product, finish, 0);
}

}  // namespace
}  // namespace l1face::simd
