#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <span>

#include "simd/scalar/scalar.h"

namespace l1face::simd::scalar {
namespace {

/// Finishes `sum(pixel, channel)` for every output.
template <class Sum>
void finish_all(const Finish& finish, Sum sum) {
  const Activation& activation = finish.activation;
  for (size_t pixel = 0; pixel < finish.pixels; ++pixel) {
    for (size_t channel = 0; channel < finish.channels; ++channel) {
      const size_t at = pixel * finish.channels + channel;
      float value = sum(pixel, channel) + finish.bias[channel];
      if (finish.residual != nullptr) value += finish.residual[at];
      if (activation.slope != nullptr && value < 0) value *= activation.slope[channel];
      finish.out[at] = std::min(std::max(value, activation.low), activation.high);
    }
  }
}

/// Where a channel's weights start among the panels.
template <class Weight>
const Weight* filter_of(const Weight* weights, size_t depth, size_t channel) {
  return weights + channel / kPanelChannels * kPanelChannels * depth +
         channel % kPanelChannels * (sizeof(uint32_t) / sizeof(Weight));
}

template <class Sum, class Input, class Weight>
Sum dot_with_filter(const Input* in, const Weight* column, size_t depth) {
  constexpr size_t kLane = sizeof(uint32_t) / sizeof(Weight);
  Sum sum = 0;
  for (size_t k = 0; k < depth; ++k) {
    const size_t place = k / kLane * kPanelChannels * kLane + k % kLane;
    sum += in[k] * column[place];
  }
  return sum;
}

/// Calls `visit(input pixel, tap)` for the taps of one window that lie inside the row.
template <class Visit>
void for_each_tap(const WindowRow& window, size_t pixel, size_t channels, Visit visit) {
  for (size_t y = 0; y < window.height; ++y) {
    for (size_t x = 0; x < window.width; ++x) {
      const size_t column = pixel * window.stride + x - window.pad;  // Wraps round to the left of the row.
      if (column < window.columns) visit(window.rows[y] + column * channels, y * window.width + x);
    }
  }
}

}  // namespace

void multiply(const Product& product, const Finish& finish) noexcept {
  finish_all(finish, [&](size_t pixel, size_t channel) {
    float sum = 0;
    for (size_t run = 0; run < product.runs; ++run) {
      const float* filter =
          filter_of(product.weights, product.runs * product.depth, channel) + run * product.depth * kPanelChannels;
      sum += dot_with_filter<float>(product.in[run] + pixel * product.in_stride, filter, product.depth);
    }
    return sum;
  });
}

void multiply_shorts(const ShortProduct& product, const Finish& finish) noexcept {
  finish_all(finish, [&](size_t pixel, size_t channel) {
    const float* in = product.in + pixel * product.in_stride;
    return dot_with_filter<float>(in, filter_of(product.weights, product.depth, channel), product.depth) *
           product.weight_scales[channel];
  });
}

void multiply_words(const WordProduct& product, const Finish& finish) noexcept {
  const size_t depth = product.depth + product.depth % 2;
  finish_all(finish, [&](size_t pixel, size_t channel) {
    const int16_t* filter = filter_of(product.weights, product.runs * depth, channel);
    int32_t sum = 0;
    for (size_t run = 0; run < product.runs; ++run, filter += depth * kPanelChannels) {
      std::array<int16_t, kMaxWordDepth> words{};
      for (size_t k = 0; k < product.depth; ++k) {
        words[k] = static_cast<int16_t>(
            std::lrint(product.in[run][pixel * product.in_stride + k] * (1 / product.input_scale)));
      }
      sum += dot_with_filter<int32_t>(words.data(), filter, depth);
    }
    return static_cast<float>(sum) * (product.weight_scales[channel] * product.input_scale);
  });
}

void round_pixels(const PixelRounding& rounding) noexcept {
  const float limit = rounding.is_signed ? 127 : 255;
  const float zero = rounding.is_signed ? 128 : 0;
  for (size_t pixel = 0; pixel < rounding.rows * rounding.columns; ++pixel) {
    const std::span in(rounding.in + pixel * rounding.channels, rounding.channels);
    uint8_t* out = rounding.out[pixel / rounding.columns] + pixel % rounding.columns * (in.size() + kScaleBytes);
    float range = kSmallestRange;
    for (const float value : in) range = std::max(range, std::abs(value));
    for (const float value : in) *out++ = static_cast<uint8_t>(std::lrint(value * (limit / range) + zero));
    const float scale = range * (1 / limit);
    std::memcpy(out, &scale, sizeof scale);
  }
}

void multiply_bytes(const ByteProduct& product, const Finish& finish) noexcept {
  finish_all(finish, [&](size_t pixel, size_t channel) {
    const int8_t* filter = filter_of(product.weights, product.taps * product.depth, channel);
    float sum = 0;
    for (size_t tap = 0; tap < product.taps; ++tap, filter += product.depth * kPanelChannels) {
      const uint8_t* in = product.in[tap * finish.pixels + pixel];
      float scale = 0;
      std::memcpy(&scale, in + product.depth, sizeof scale);
      const int32_t correction = product.corrections[tap * finish.channels + channel];
      sum += static_cast<float>(dot_with_filter<int32_t>(in, filter, product.depth) + correction) * scale;
    }
    return sum * product.weight_scales[channel];
  });
}

void depthwise(const WindowRow& window, const DepthwiseFilter& filter, const Finish& finish) noexcept {
  WindowRow row = window;
  Finish end = finish;
  for (float* const out : {finish.out, filter.second_out}) {
    if (out == nullptr) break;
    end.out = out;
    finish_all(end, [&](size_t pixel, size_t channel) {
      float sum = 0;
      for_each_tap(row, pixel, finish.channels, [&](const float* in, size_t tap) {
        sum += in[channel] * filter.weights[tap * finish.channels + channel];
        if (filter.partner_weights == nullptr) return;
        sum += in[channel ^ 1] * filter.partner_weights[tap * finish.channels + (channel ^ 1)];
      });
      return sum;
    });
    row.rows += window.stride;
  }
}

void max_pool(const WindowRow& window, float* out, size_t pixels, size_t channels) noexcept {
  for (size_t pixel = 0; pixel < pixels; ++pixel, out += channels) {
    std::fill_n(out, channels, -INFINITY);
    for_each_tap(window, pixel, channels, [&](const float* in, size_t /*tap*/) {
      for (size_t channel = 0; channel < channels; ++channel) out[channel] = std::max(out[channel], in[channel]);
    });
  }
}

void scale(const float* in, const float* scale, const Finish& finish) noexcept {
  finish_all(finish,
             [&](size_t pixel, size_t channel) { return in[pixel * finish.channels + channel] * scale[channel]; });
}

void copy_runs(const float* from, size_t from_stride, float* to, size_t to_stride, size_t length,
               size_t count) noexcept {
  for (size_t run = 0; run < count; ++run) std::copy_n(from + run * from_stride, length, to + run * to_stride);
}

}  // namespace l1face::simd::scalar
