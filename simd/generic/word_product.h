// The matrix product in 16-bit integers, for the layer that reads the picture.
#pragma once

#include "simd/generic/product.h"

namespace l1face::simd {
namespace {

/// Inputs of one run that are rounded at once.
constexpr size_t kRunLength = 1024;
constexpr size_t kRunStride = kRunLength + kChannelStep;

template <class Isa>
struct WordTile {
  struct Operands {
    const WordProduct& product;
    const int16_t* in;  ///< [run][kRunStride]
  };
  static constexpr size_t kPixels = 6;
  static constexpr size_t kNarrowPixels = 8;

  template <size_t Pixels, size_t Vectors>
  L1FACE_INLINE static void run(const Operands& operands, const Finish& finish, size_t pixel, size_t channel) {
    using F = Floats<Isa>;
    using I = Ints<Isa>;
    const WordProduct& product = operands.product;
    const size_t stride = product.in_stride;
    const size_t depth = product.depth + product.depth % 2;
    const int16_t* weights = product.weights + channel * product.runs * depth;
    I sums[Pixels][Vectors];
    I spare_sums[Pixels][Vectors];
    L1FACE_UNROLL for (size_t p = 0; p < Pixels; ++p) {
      L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) sums[p][v] = spare_sums[p][v] = I(0);
    }
    const auto step = [&](I(&into)[Pixels][Vectors], const int16_t* in,
                          size_t pixel_stride) __attribute__((always_inline)) {
      I column[Vectors];
      L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) column[v] = load_bytes<Isa>(weights + 2 * v * I::size);
      L1FACE_UNROLL for (size_t p = 0; p < Pixels; ++p) {
        const I two = broadcast_four_bytes<Isa>(in + p * pixel_stride);
        L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) into[p][v] = Isa::dot2(into[p][v], two, column[v]);
      }
      weights += 2 * Vectors * I::size;
    };
    size_t run = 0;
    do {
      const int16_t* in = operands.in + run * kRunStride + pixel * stride;
      // A detector's first layer is one vector wide. Unrolled, its windows share loads, and spare sums hide latency.
      if (Vectors == 1 && Pixels > kPixels && stride == 6 && depth == 10) {
        L1FACE_UNROLL for (size_t k = 0; k < 10; k += 2) step(k % 4 == 0 ? sums : spare_sums, in + k, 6);
      } else {
        const int16_t* const end = in + depth;
        do step(sums, in, stride);
        while ((in += 2) != end);
      }
    } while (++run != product.runs);
    F values[Pixels][Vectors];
    L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) {
      const F scale = F::load_aligned(product.weight_scales + channel + v * F::size) * product.input_scale;
      const F bias = F::load_aligned(finish.bias + channel + v * F::size);
      L1FACE_UNROLL for (size_t p = 0; p < Pixels; ++p) {
        values[p][v] = multiply_add(xsimd::batch_cast<float>(sums[p][v] + spare_sums[p][v]), scale, bias);
      }
    }
    finish_tile<Isa>(values, finish, pixel, channel);
  }
};

template <class Isa>
void multiply_words(const WordProduct& product, const Finish& finish) noexcept {
  using F = Floats<Isa>;
  alignas(kLineBytes) int16_t words[kMaxWordRuns][kRunStride];
  const size_t most = (kRunLength - product.depth) / product.in_stride + 1;
  const F steps(1 / product.input_scale);
  for (size_t first = 0; first < finish.pixels; first += most) {
    const size_t pixels = lesser(most, finish.pixels - first);
    const size_t length = (pixels - 1) * product.in_stride + product.depth;
    for (size_t run = 0; run < product.runs; ++run) {
      const float* const in = product.in[run] + first * product.in_stride;
      words[run][length] = 0;
      for (size_t i = 0; i < length; i += F::size) {
        Isa::narrow_to_words(Isa::nearest(F::load_unaligned(in + i) * steps), &words[run][i]);
      }
    }
    const size_t skipped = first * finish.channels;
    multiply_panels<Isa, WordTile<Isa>>({product, words[0]},
                                        {finish.bias, finish.residual != nullptr ? finish.residual + skipped : nullptr,
                                         finish.activation, finish.out + skipped, pixels, finish.channels},
                                        0);
  }
}

}  // namespace
}  // namespace l1face::simd
