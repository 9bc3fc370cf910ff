#pragma once

#include "simd/generic/reach.h"

namespace l1face::simd {
namespace {

template <class Isa>
void max_pool(const WindowRow& window, float* out, size_t pixels, size_t channels) noexcept {
  using F = Floats<Isa>;
  if (window.height == 2 && window.width == 2 && window.stride == 2 && window.pad == 0 &&
      2 * pixels <= window.columns) {
    const float* top = window.rows[0];
    const float* bottom = window.rows[1];
    for (size_t pixel = 0; pixel < pixels; ++pixel, top += 2 * channels, bottom += 2 * channels, out += channels) {
      for (size_t c = 0; c < channels; c += F::size) {
        xsimd::max(xsimd::max(F::load_aligned(top + c), F::load_aligned(top + channels + c)),
                   xsimd::max(F::load_aligned(bottom + c), F::load_aligned(bottom + channels + c)))
            .store_aligned(out + c);
      }
    }
    return;
  }
  for (size_t pixel = 0; pixel < pixels; ++pixel, out += channels) {
    const Reach reach(window, pixel);
    for (size_t c = 0; c < channels; c += F::size) {
      F largest(-kInfinity);
      for (size_t y = 0; y < window.height; ++y) {
        for (size_t x = reach.begin; x < reach.end; ++x) {
          largest = xsimd::max(largest, F::load_aligned(window.rows[y] + (reach.column + x) * channels + c));
        }
      }
      largest.store_aligned(out + c);
    }
  }
}

}  // namespace
}  // namespace l1face::simd
