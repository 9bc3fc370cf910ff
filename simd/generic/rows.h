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

template <class Isa>
void blend_rows(const uint8_t* const* rows, const float* weights, size_t row_count, size_t length,
                float* out) noexcept {
  using F = Floats<Isa>;
  size_t i = 0;
  for (; i + 2 * F::size <= length; i += 2 * F::size) {
    F left(0.0F);
    F right(0.0F);
    for (size_t row = 0; row < row_count; ++row) {
      left = multiply_add(Isa::widen(rows[row] + i), F(weights[row]), left);
      right = multiply_add(Isa::widen(rows[row] + i + F::size), F(weights[row]), right);
    }
    left.store_unaligned(out + i);
    right.store_unaligned(out + i + F::size);
  }
  for (; i < length; ++i) {
    float sum = 0;
    for (size_t row = 0; row < row_count; ++row) sum += weights[row] * static_cast<float>(rows[row][i]);
    out[i] = sum;
  }
}

}  // namespace
}  // namespace l1face::simd
