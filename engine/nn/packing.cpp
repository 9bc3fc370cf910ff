#include "engine/nn/packing.h"

#include <l1face/error.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

#include "engine/core/huge_pages.h"

namespace l1face::nn {
namespace {

// Every program waits for these loops when it starts, so they are written for the compiler to vectorise.

using Filter = std::span<const float>;

/// The step that takes a filter's largest weight to `limit`.
float step_for(Filter filter, float limit) {
  std::array<float, simd::kChannelStep> largest{simd::kSmallestRange};
  for (; filter.size() >= largest.size(); filter = filter.subspan(largest.size())) {
#pragma GCC unroll 4
    for (size_t i = 0; i < largest.size(); ++i) largest[i] = std::max(largest[i], std::abs(filter[i]));
  }
  for (const float weight : filter) largest[0] = std::max(largest[0], std::abs(weight));
  return std::ranges::max(largest) / limit;
}

template <class T>
void round_to_steps(Filter weights, float step, T* rounded) {
  constexpr float kNoFraction = 0x1.8p23F;  // A sum with this is rounded as lrint() would.
  for (const float weight : weights) *rounded++ = static_cast<T>(weight / step + kNoFraction - kNoFraction);
}

/// Twice the larger of the positive and the negative weight in either of the two sums of simd::kMostWordWeight.
template <class Sum, class T>
Sum doubled_word_weight(const T* weights) {
  std::array<Sum, 2> magnitudes{};
  std::array<Sum, 2> sums{};
#pragma GCC unroll 16
  for (size_t k = 0; k < simd::kChannelStep; ++k) {
    magnitudes[k / 2 % 2] += std::abs(weights[k]);
    sums[k / 2 % 2] += weights[k];
  }
  return std::max(magnitudes[0] + std::abs(sums[0]), magnitudes[1] + std::abs(sums[1]));
}

/// Rounds a filter to bytes, by a step that is wide enough for simd::kMostWordWeight. Returns the step.
float round_to_bytes(Filter filter, std::span<int8_t> rounded) {
  float heaviest = 0;
  for (size_t i = 0; i < filter.size(); i += simd::kChannelStep)
    heaviest = std::max(heaviest, doubled_word_weight<float>(&filter[i]));
  const auto fits = [&](float step) {
    constexpr size_t kWeightsATurn = 16 * simd::kChannelStep;
    for (size_t first = 0; first < filter.size(); first += kWeightsATurn) {
      const Filter part = filter.subspan(first, std::min(kWeightsATurn, filter.size() - first));
      round_to_steps(part, step, &rounded[first]);
      int most = 0;
      for (size_t i = 0; i < part.size(); i += simd::kChannelStep)
        most = std::max(most, doubled_word_weight<int>(&rounded[first + i]));
      if (most > 2 * simd::kMostWordWeight) return false;
    }
    return true;
  };
  float step = std::max(step_for(filter, INT8_MAX), heaviest / 2 / simd::kMostWordWeight);
  while (!fits(step)) step *= 1.01F;
  return step;
}

class PanelPacker {
 public:
  PanelPacker(const Layer& layer, size_t channels, size_t input_stride, size_t panel, bool even_rows)
      : layer_(layer),
        channels_(channels),
        input_stride_(input_stride),
        panel_(panel),
        row_depth_(round_up<size_t>(layer.window.x.size * input_stride, even_rows ? 2 : 1)),
        depth_(layer.window.y.size * row_depth_) {
    if (depth_ * channels > kMaxTensorValues) throw Error(Errc::limit_exceeded, "a layer has too many weights");
  }

  /// Panels of [depth / n][channel][n], where n values of T fill a 32-bit lane. `convert(channel, filter, values)` gets
  /// each filter with zeros for the input's padding, and fills as many values.
  template <class T, class Convert>
  AlignedVector<T> pack(Convert convert) const {
    constexpr size_t kLane = sizeof(uint32_t) / sizeof(T);
    constexpr size_t kFiltersALine = kCacheLine / sizeof(uint32_t);
    AlignedVector<T> packed;
    resize_in_huge_pages(packed, depth_ * channels_);
    std::vector<float> padded;
    std::vector<T> values(kFiltersALine * depth_);
    const auto filters = static_cast<size_t>(layer_.channels);
    for (size_t first = 0, count = 0; first < filters; first += count) {
      const size_t panel_start = first / panel_ * panel_;
      const size_t width = std::min(panel_, channels_ - panel_start);
      count = std::min({kFiltersALine, filters - first, panel_start + width - first});
      for (size_t i = 0; i < count; ++i)
        convert(first + i, padded_filter(first + i, padded), std::span(&values[i * depth_], depth_));
      T* const column = &packed[panel_start * depth_ + (first - panel_start) * kLane];
      const T* const rows = values.data();
      for (size_t k = 0, depth = depth_; k < depth; k += kLane) {
        for (size_t i = 0; i < count; ++i)
          std::memcpy(column + k * width + i * kLane, rows + i * depth + k, sizeof(uint32_t));
      }
    }
    return packed;
  }

 private:
  Filter padded_filter(size_t channel, std::vector<float>& padded) const {
    const size_t length = layer_.weights.size() / layer_.channels;
    const Filter filter = std::span(layer_.weights).subspan(channel * length, length);
    if (length == depth_) return filter;
    padded.resize(depth_);
    const size_t inputs = length / layer_.window.taps();
    for (size_t tap = 0; tap < layer_.window.taps(); ++tap) {
      const size_t start = tap / layer_.window.x.size * row_depth_ + tap % layer_.window.x.size * input_stride_;
      std::copy_n(&filter[tap * inputs], inputs, &padded[start]);
    }
    return padded;
  }

  const Layer& layer_;
  size_t channels_;
  size_t input_stride_;
  size_t panel_;
  size_t row_depth_;  ///< Of one row of the window.
  size_t depth_;
};

}  // namespace

PackedWeights pack_convolution(const Layer& layer, WeightType type, size_t channels, size_t input_stride,
                               bool signed_input, const simd::NetworkKernels& kernels) {
  const PanelPacker packer(layer, channels, input_stride, kernels.panel_channels, type == WeightType::words);
  PackedWeights packed{type};
  if (type != WeightType::floats) packed.scales.resize(channels);
  const auto pack_shorts = [&](size_t limit) {
    packed.shorts = packer.pack<int16_t>([&](size_t channel, Filter filter, std::span<int16_t> rounded) {
      packed.scales[channel] = step_for(filter, static_cast<float>(limit));
      round_to_steps(filter, packed.scales[channel], rounded.data());
    });
  };
  switch (type) {
    case WeightType::floats:
      packed.floats = packer.pack<float>(
          [](size_t /*channel*/, Filter filter, std::span<float> copy) { std::ranges::copy(filter, copy.begin()); });
      break;
    case WeightType::shorts:
      pack_shorts(INT16_MAX);
      break;
    case WeightType::words:
      pack_shorts(std::min<size_t>(INT32_MAX / simd::kWordLimit / (layer.weights.size() / layer.channels), INT16_MAX));
      break;
    case WeightType::bytes: {
      const int zero = kernels.unsigned_zero + (signed_input ? 128 : 0);
      packed.corrections.resize(layer.window.taps() * channels);
      packed.bytes = packer.pack<int8_t>([&](size_t channel, Filter filter, std::span<int8_t> rounded) {
        packed.scales[channel] = round_to_bytes(filter, rounded);
        for (size_t tap = 0; tap < layer.window.taps(); ++tap) {
          const std::span own = rounded.subspan(tap * input_stride, input_stride);
          packed.corrections[tap * channels + channel] = -zero * std::accumulate(own.begin(), own.end(), 0);
        }
      });
      break;
    }
  }
  return packed;
}

PackedWeights pack_taps(const Layer& layer, size_t channels) {
  const size_t taps = layer.window.taps();
  PackedWeights packed;
  const size_t inputs = layer.paired ? 2 : 1;
  packed.floats.resize(layer.has_weights() ? inputs * taps * channels : 0);
  for (size_t i = 0; i < layer.weights.size(); ++i) {
    const size_t output = i / taps / inputs;
    const size_t input = output / inputs * inputs + i / taps % inputs;
    packed.floats[((input == output ? 0 : taps) + i % taps) * channels + input] = layer.weights[i];
  }
  return packed;
}

}  // namespace l1face::nn
