#include "engine/nn/network.h"

#include <algorithm>

#include "engine/core/files.h"
#include "engine/nn/dlib_reader.h"
#include "engine/nn/fusion.h"
#include "engine/nn/onnx_import.h"
#include "simd/dispatch.h"

namespace l1face::nn {
namespace {

AlignedVector<float> padded(const std::vector<float>& values, size_t size) {
  AlignedVector<float> result(values.begin(), values.end());
  if (!values.empty()) result.resize(size);
  return result;
}

/// Panels of [tap][input channel][output channel], as simd::Product wants them.
AlignedVector<float> pack_panels(const Layer& layer, size_t channels, size_t input_stride, size_t panel) {
  const size_t taps = layer.window.taps();
  const size_t inputs = layer.weights.size() / taps / layer.channels;
  const size_t depth = taps * input_stride;
  if (depth * channels > kMaxTensorValues) throw Error(Errc::limit_exceeded, "a layer has too many weights");
  AlignedVector<float> packed(depth * channels);
  const float* next = layer.weights.data();
  for (size_t channel = 0; channel < static_cast<size_t>(layer.channels); ++channel) {
    const size_t first = channel / panel * panel;
    const size_t width = std::min(panel, channels - first);
    float* column = &packed[first * depth + channel - first];
    for (size_t tap = 0; tap < taps; ++tap) {
      for (size_t input = 0; input < inputs; ++input) column[(tap * input_stride + input) * width] = *next++;
    }
  }
  return packed;
}

/// [tap][channel]
AlignedVector<float> pack_taps(const Layer& layer, size_t channels) {
  const size_t taps = layer.window.taps();
  AlignedVector<float> packed(taps * channels);
  for (size_t i = 0; i < layer.weights.size(); ++i) packed[i % taps * channels + i / taps] = layer.weights[i];
  return packed;
}

/// Which layers keep the picture's own few channels a pixel: the input and the scaling right behind it, if nothing
/// but convolutions reads them. Padding those would multiply the first convolution's work.
std::vector<bool> find_unpadded(const Graph& graph) {
  const std::vector<Layer>& layers = graph.layers();
  std::vector<bool> unpadded(layers.size());
  unpadded[0] = true;
  bool possible = true;
  for (size_t i = 1; i < layers.size(); ++i) {
    const Layer& layer = layers[i];
    if (layer.residual != kNoLayer && unpadded[layer.residual]) possible = false;
    if (!unpadded[layer.input] || layer.op == Op::convolution) continue;
    unpadded[i] = layer.op == Op::scale && layer.residual == kNoLayer && layer.activation.is_identity();
    possible = possible && unpadded[i];
  }
  if (!possible) throw Error(Errc::unsupported, "we lack support for a network that does not open with a convolution");
  return unpadded;
}

template <class Import>
Network load(const std::filesystem::path& file, Import import) {
  const simd::Kernels& kernels = simd::active_kernels();
  const std::string bytes = read_file(file, kMaxModelBytes);
  try {
    return {import(bytes), kernels};
  } catch (const Error& error) {
    throw file_error(error.code(), file, error.what());
  }
}

}  // namespace

Network::Network(Graph graph, const simd::Kernels& kernels)
    : kernels_(&kernels.network), input_size_(graph.size(0)), input_channels_(graph.channels(0)) {
  graph = fuse(std::move(graph));
  const std::vector<bool> unpadded = find_unpadded(graph);
  for (const Layer& layer : graph.layers()) {
    const size_t channels = round_up<size_t>(layer.channels, unpadded[layers_.size()] ? 1 : simd::kChannelStep);
    layers_.push_back({
        .op = layer.op,
        .input = layer.input,
        .residual = layer.residual,
        .window = layer.window,
        .channels = channels,
        .multiply_adds = layer.weights.size(),
        .weights = layer.op == Op::convolution
                       ? pack_panels(layer, channels, layers_[layer.input].channels, kernels_->panel_channels)
                       : pack_taps(layer, layer.has_weights() ? channels : 0),
        .bias = padded(layer.bias, channels),
        .slope = padded(layer.activation.slope, channels),
        .low = layer.activation.low,
        .high = layer.activation.high,
    });
  }
  outputs_ = std::move(graph.outputs);
  readers_ = count_readers(layers_, outputs_);
}

Network Network::load_onnx(const std::filesystem::path& file, Size size) {
  return load(file, [&](std::string_view bytes) { return import_onnx(bytes, size); });
}

Network Network::load_dlib(const std::filesystem::path& file) { return load(file, import_dlib); }

}  // namespace l1face::nn
