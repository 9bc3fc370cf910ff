// The matrix product behind every convolution that mixes channels.
#pragma once

#include "simd/generic/finish.h"

namespace l1face::simd {
namespace {

/// Vectors of channels in a panel: with six pixels, their sums take three quarters of the registers.
template <class Isa>
constexpr size_t kPanelVectors = Isa::kRegisters / 8;
template <class Isa>
constexpr size_t kPanelChannels = kPanelVectors<Isa> * Floats<Isa>::size;

template <class Isa>
struct FloatTile {
  using Operands = Product;
  static constexpr size_t kPixels = 6;
  static constexpr size_t kNarrowPixels = 8;

  template <size_t Pixels, size_t Vectors>
  L1FACE_INLINE static void run(const Product& product, const Finish& finish, size_t pixel, size_t channel) {
    using F = Floats<Isa>;
    F sums[Pixels][Vectors];
    L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) {
      const F bias = F::load_aligned(finish.bias + channel + v * F::size);
      L1FACE_UNROLL for (size_t p = 0; p < Pixels; ++p) sums[p][v] = bias;
    }
    const size_t stride = product.in_stride;
    const size_t depth = product.depth;
    const float* weights = product.weights + channel * product.runs * depth;
    size_t run = 0;
    do {  // Loops that cannot be skipped let the sums stay in one set of registers.
      const float* in = product.in[run] + pixel * stride;
      const float* const end = in + depth;
      do {
        F column[Vectors];
        L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) column[v] = F::load_aligned(weights + v * F::size);
        L1FACE_UNROLL for (size_t p = 0; p < Pixels; ++p) {
          const F value(in[p * stride]);
          L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) sums[p][v] = multiply_add(value, column[v], sums[p][v]);
        }
        weights += Vectors * F::size;
      } while (++in != end);
    } while (++run != product.runs);
    finish_tile<Isa>(sums, finish, pixel, channel);
  }
};

/// The next power of two down. A tile of every height would double the code, to save a call at the end of a row.
template <size_t Pixels>
constexpr size_t kNextSmaller = Pixels > 4   ? 4
                                : Pixels > 2 ? 2
                                             : 1;

/// Runs one panel over the pixels from `pixel` on, and leaves what fills no tile to a smaller one.
template <class Tile, size_t Pixels, size_t Vectors>
[[gnu::noinline]] void multiply_panel(const typename Tile::Operands& operands, const Finish& finish, size_t pixel,
                                      size_t channel) {
  for (; pixel + Pixels <= finish.pixels; pixel += Pixels) {
    Tile::template run<Pixels, Vectors>(operands, finish, pixel, channel);
  }
  if constexpr (Pixels > 1) {
    if (pixel < finish.pixels) multiply_panel<Tile, kNextSmaller<Pixels>, Vectors>(operands, finish, pixel, channel);
  }
}

/// Runs the panels from `channel` on, and leaves a narrower last one to a narrower tile.
template <class Isa, class Tile, size_t Vectors = kPanelVectors<Isa>>
void multiply_panels(const typename Tile::Operands& operands, const Finish& finish, size_t channel) {
  constexpr size_t kWidth = Vectors * Floats<Isa>::size;
  constexpr size_t kPixels = Vectors == kPanelVectors<Isa> ? Tile::kPixels : Tile::kNarrowPixels;
  for (; channel + kWidth <= finish.channels; channel += kWidth) {
    multiply_panel<Tile, kPixels, Vectors>(operands, finish, 0, channel);
  }
  if constexpr (kWidth > kChannelStep) multiply_panels<Isa, Tile, Vectors - 1>(operands, finish, channel);
}

template <class Isa>
void multiply(const Product& product, const Finish& finish) noexcept {
  multiply_panels<Isa, FloatTile<Isa>>(product, finish, 0);
}

}  // namespace
}  // namespace l1face::simd
