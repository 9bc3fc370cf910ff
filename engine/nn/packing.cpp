#include "engine/nn/packing.h"

#include <l1face/error.h>

#include <algorithm>
#include <array>

namespace l1face::nn {
namespace {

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

  std::span<const float> filter(size_t channel) const {
    const size_t length = layer_.weights.size() / layer_.channels;
    return std::span(layer_.weights).subspan(channel * length, length);
  }

  /// The step that takes each filter's largest weight to `limit`.
  AlignedVector<float> scales(float limit) const {
    AlignedVector<float> result(channels_);
    for (int channel = 0; channel < layer_.channels; ++channel) {
      float largest = simd::kSmallestRange;
      for (const float weight : filter(channel)) largest = std::max(largest, std::abs(weight));
      result[channel] = largest / limit;
    }
    return result;
  }

  /// Widens each filter's step until its rounded weights respect simd::kMostWordWeight.
  void widen_for_word_sums(AlignedVector<float>& scales) const {
    for (int channel = 0; channel < layer_.channels; ++channel) {
      float& scale = scales[channel];
      scale = std::max(scale, heaviest_word(channel, [](float weight) { return weight; }) / simd::kMostWordWeight);
      const auto rounded = [&](float weight) { return static_cast<float>(std::lrint(weight / scale)); };
      while (heaviest_word(channel, rounded) > simd::kMostWordWeight) scale *= 1.01F;
    }
  }

  /// Panels of [depth / n][channel][n], where n values of T fill a 32-bit lane.
  template <class T, class Convert>
  AlignedVector<T> pack(Convert convert) const {
    constexpr size_t kLane = sizeof(uint32_t) / sizeof(T);
    AlignedVector<T> packed(depth_ * channels_);
    const size_t taps = layer_.window.taps();
    const size_t inputs = filter(0).size() / taps;
    for (size_t channel = 0; channel < static_cast<size_t>(layer_.channels); ++channel) {
      const size_t first = channel / panel_ * panel_;
      const size_t width = std::min(panel_, channels_ - first);
      T* column = &packed[first * depth_ + (channel - first) * kLane];
      const float* next = filter(channel).data();
      for (size_t tap = 0; tap < taps; ++tap) {
        const size_t start = tap / layer_.window.x.size * row_depth_ + tap % layer_.window.x.size * input_stride_;
        for (size_t k = start; k < start + inputs; ++k) {
          column[k / kLane * width * kLane + k % kLane] = convert(*next++, channel, tap);
        }
      }
    }
    return packed;
  }

 private:
  template <class Value>
  float heaviest_word(size_t channel, Value value_of) const {
    const std::span<const float> weights = filter(channel);
    const size_t inputs = weights.size() / layer_.window.taps();
    float heaviest = 0;
    for (size_t tap = 0; tap < weights.size(); tap += inputs) {
      for (size_t first = 0; first < inputs; first += simd::kChannelStep) {
        std::array<float, 2> magnitudes{};
        std::array<float, 2> sums{};
        for (size_t k = first; k < std::min(first + simd::kChannelStep, inputs); ++k) {
          const float value = value_of(weights[tap + k]);
          magnitudes[k / 2 % 2] += std::abs(value);
          sums[k / 2 % 2] += value;
        }
        for (const size_t word : {0, 1}) heaviest = std::max(heaviest, (magnitudes[word] + std::abs(sums[word])) / 2);
      }
    }
    return heaviest;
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
  const auto steps = [&](float weight, size_t channel, size_t /*tap*/) {
    return std::lrint(weight / packed.scales[channel]);
  };
  switch (type) {
    case WeightType::floats:
      packed.floats = packer.pack<float>([](float weight, size_t /*channel*/, size_t /*tap*/) { return weight; });
      break;
    case WeightType::shorts:
      packed.scales = packer.scales(INT16_MAX);
      packed.shorts = packer.pack<int16_t>(steps);
      break;
    case WeightType::words:
      packed.scales = packer.scales(
          static_cast<float>(std::min<size_t>(INT32_MAX / simd::kWordLimit / packer.filter(0).size(), INT16_MAX)));
      packed.shorts = packer.pack<int16_t>(steps);
      break;
    case WeightType::bytes: {
      const int zero = kernels.unsigned_zero + (signed_input ? 128 : 0);
      packed.scales = packer.scales(INT8_MAX);
      packer.widen_for_word_sums(packed.scales);
      packed.corrections.resize(layer.window.taps() * channels);
      packed.bytes = packer.pack<int8_t>([&](float weight, size_t channel, size_t tap) {
        const auto rounded = static_cast<int32_t>(steps(weight, channel, tap));
        packed.corrections[tap * channels + channel] -= zero * rounded;
        return rounded;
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
