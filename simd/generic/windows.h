// Layers that slide a window over each channel by itself.
#pragma once

#include "simd/generic/finish.h"

namespace l1face::simd {
namespace {

/// A 3x3 window with one column of padding at most. The nine weights stay in registers along the row, and each input
/// column is loaded once: it ends one output's sum and feeds those that follow.
template <class Isa, size_t Stride, class Activate>
L1FACE_INLINE void depthwise_3x3_lanes(const WindowRow& window, const float* weights, const Finish& finish,
                                       size_t channel, Activate activate) {
  using F = Floats<Isa>;
  const size_t channels = finish.channels;
  const float* const top = window.rows[0] + channel;
  const float* const middle = window.rows[1] + channel;
  const float* const bottom = window.rows[2] + channel;
  const F bias = F::load_aligned(finish.bias + channel);
  F taps[9];
  L1FACE_UNROLL for (size_t i = 0; i < 9; ++i) taps[i] = F::load_aligned(weights + i * channels + channel);

  struct Column {
    F top, middle, bottom;
  };
  const auto load = [&](size_t at) {
    return Column{F::load_aligned(top + at), F::load_aligned(middle + at), F::load_aligned(bottom + at)};
  };
  const auto add = [&](F sum, const Column& in, size_t x) {
    return xsimd::fma(in.bottom, taps[6 + x], xsimd::fma(in.middle, taps[3 + x], xsimd::fma(in.top, taps[x], sum)));
  };

  // Every window but the last has all the columns to its right.
  const size_t last = finish.pixels - 1;
  const bool last_is_whole = last * Stride + 2 - window.pad < window.columns;
  float* out = finish.out + channel;
  size_t at = (1 - window.pad) * channels;
  F sum = window.pad == 0 ? add(bias, load(0), 0) : bias;
  if constexpr (Stride == 1) {
    Column in = load(at);
    sum = add(sum, in, 1);
    F following = add(bias, in, 0);
    for (size_t x = 0; x < last; ++x, out += channels) {
      in = load(at += channels);
      activate(add(sum, in, 2)).store_aligned(out);
      sum = add(following, in, 1);
      following = add(bias, in, 0);
    }
  } else {
    for (size_t x = 0; x < last; ++x, out += channels, at += 2 * channels) {
      const Column shared = load(at + channels);
      activate(add(add(sum, load(at), 1), shared, 2)).store_aligned(out);
      sum = add(bias, shared, 0);
    }
    sum = add(sum, load(at), 1);
  }
  activate(last_is_whole ? add(sum, load(at + channels), 2) : sum).store_aligned(out);
}

template <class Isa, size_t Stride>
void depthwise_3x3(const WindowRow& window, const float* weights, const Finish& finish) {
  using F = Floats<Isa>;
  const Activation& activation = finish.activation;
  const F low(activation.low);
  const F high(activation.high);
  for (size_t channel = 0; channel < finish.channels; channel += F::size) {
    if (activation.slope != nullptr) {
      const F slope = F::load_aligned(activation.slope + channel);
      depthwise_3x3_lanes<Isa, Stride>(window, weights, finish, channel, [&](F sum) { return leaky(sum, slope); });
    } else if (activation.high < kInfinity) {
      depthwise_3x3_lanes<Isa, Stride>(window, weights, finish, channel,
                                       [&](F sum) { return xsimd::min(xsimd::max(sum, low), high); });
    } else {
      depthwise_3x3_lanes<Isa, Stride>(window, weights, finish, channel, [&](F sum) { return xsimd::max(sum, low); });
    }
  }
}

/// The taps [begin, end) of a window that lie inside the row, and the column of its tap 0, which may have wrapped.
struct Reach {
  Reach(const WindowRow& window, size_t pixel)
      : column(pixel * window.stride - window.pad),
        begin(window.pad - lesser(window.pad, pixel * window.stride)),
        end(lesser(window.width, window.columns - column)) {}

  size_t column;
  size_t begin;
  size_t end;
};

template <class Isa>
void depthwise(const WindowRow& window, const float* weights, const Finish& finish) noexcept {
  using F = Floats<Isa>;
  const Activation& activation = finish.activation;
  const bool slope_and_clamp =
      activation.slope != nullptr && (activation.low > -kInfinity || activation.high < kInfinity);
  if (window.height == 3 && window.width == 3 && window.pad <= 1 && !slope_and_clamp &&
      (finish.pixels - 1) * window.stride + 1 - window.pad < window.columns) {
    if (window.stride == 1) return depthwise_3x3<Isa, 1>(window, weights, finish);
    if (window.stride == 2) return depthwise_3x3<Isa, 2>(window, weights, finish);
  }
  const size_t channels = finish.channels;
  for (size_t pixel = 0; pixel < finish.pixels; ++pixel) {
    const Reach reach(window, pixel);
    for (size_t channel = 0; channel < channels; channel += F::size) {
      F sum[1][1] = {{F::load_aligned(finish.bias + channel)}};
      // Column by column, as above: a strip may take either way, and the rounding must not show which.
      for (size_t x = reach.begin; x < reach.end; ++x) {
        for (size_t y = 0; y < window.height; ++y) {
          sum[0][0] = xsimd::fma(F::load_aligned(window.rows[y] + (reach.column + x) * channels + channel),
                                 F::load_aligned(weights + (y * window.width + x) * channels + channel), sum[0][0]);
        }
      }
      finish_tile(sum, finish, pixel, channel);
    }
  }
}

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
