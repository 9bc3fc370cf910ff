// Kernels that pass over rows once and are bound by memory.
#pragma once

#include "simd/generic/finish.h"

namespace l1face::simd {
namespace {

/// Goes on from `pixel` while a whole tile fits, and returns where it stopped.
template <class Isa, size_t Pixels>
size_t scale_tiles(const float* in, const float* scale, const Finish& finish, size_t pixel) {
  using F = Floats<Isa>;
  const size_t channels = finish.channels;
  for (; pixel + Pixels <= finish.pixels; pixel += Pixels) {
    for (size_t c = 0; c < channels; c += F::size) {
      F sums[Pixels][1];
      L1FACE_UNROLL for (size_t p = 0; p < Pixels; ++p) {
        sums[p][0] = multiply_add(F::load_aligned(in + (pixel + p) * channels + c), F::load_aligned(scale + c),
                                  F::load_aligned(finish.bias + c));
      }
      finish_tile<Isa>(sums, finish, pixel, c);
    }
  }
  return pixel;
}

template <class Isa>
void scale(const float* in, const float* scale, const Finish& finish) noexcept {
  scale_tiles<Isa, 1>(in, scale, finish, scale_tiles<Isa, 8>(in, scale, finish, 0));
}

template <class Isa>
void copy_runs(const float* from, size_t from_stride, float* to, size_t to_stride, size_t length,
               size_t count) noexcept {
  using F = Floats<Isa>;
  for (size_t i = 0; i < length; i += F::size) {
    for (size_t run = 0; run < count; ++run) {
      F::load_unaligned(from + run * from_stride + i).store_unaligned(to + run * to_stride + i);
    }
  }
}

}  // namespace
}  // namespace l1face::simd
