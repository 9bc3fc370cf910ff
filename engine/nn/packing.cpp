#include "engine/nn/packing.h"

#include <l1face/error.h>

#include <algorithm>

namespace l1face::nn {
namespace {

class PanelPacker {
 public:
  PanelPacker(const Layer& layer, size_t channels, size_t input_stride, size_t panel)
      : layer_(layer),
        channels_(channels),
        input_stride_(input_stride),
        panel_(panel),
        depth_(layer.window.taps() * input_stride) {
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
        for (size_t k = tap * input_stride_; k < tap * input_stride_ + inputs; ++k) {
          column[k / kLane * width * kLane + k % kLane] = convert(*next++, channel);
        }
      }
    }
    return packed;
  }

 private:
  const Layer& layer_;
  size_t channels_;
  size_t input_stride_;
  size_t panel_;
  size_t depth_;
};

}  // namespace

PackedWeights pack_convolution(const Layer& layer, WeightType type, size_t channels, size_t input_stride,
                               const simd::NetworkKernels& kernels) {
  const PanelPacker packer(layer, channels, input_stride, kernels.panel_channels);
  PackedWeights packed{type};
  const auto steps = [&](float weight, size_t channel) { return std::lrint(weight / packed.scales[channel]); };
  switch (type) {
    case WeightType::floats:
      packed.floats = packer.pack<float>([](float weight, size_t /*channel*/) { return weight; });
      break;
    case WeightType::shorts:
      packed.scales = packer.scales(INT16_MAX);
      packed.shorts = packer.pack<int16_t>(steps);
      break;
    case WeightType::bytes:
      packed.scales = packer.scales(static_cast<float>(kernels.weight_limit));
      packed.sums.resize(channels);
      packed.bytes = packer.pack<int8_t>([&](float weight, size_t channel) {
        packed.sums[channel] += static_cast<int32_t>(steps(weight, channel));
        return steps(weight, channel);
      });
      break;
  }
  return packed;
}

PackedWeights pack_taps(const Layer& layer, size_t channels) {
  const size_t taps = layer.window.taps();
  PackedWeights packed;
  packed.floats.resize(layer.has_weights() ? taps * channels : 0);
  for (size_t i = 0; i < layer.weights.size(); ++i) packed.floats[i % taps * channels + i / taps] = layer.weights[i];
  return packed;
}

}  // namespace l1face::nn
