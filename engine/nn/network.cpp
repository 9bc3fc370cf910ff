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

/// From this many weights on, a layer that uses each of them once waits for memory.
constexpr size_t kHugeLayer = size_t{1} << 20;
/// With fewer inputs, rounding them costs what the integers save.
constexpr size_t kLeastByteDepth = 32;

/// Which convolutions are the last on some way to an output. No later layer averages their errors out.
std::vector<bool> find_closing(const Graph& graph) {
  std::vector<bool> closing(graph.layers().size());
  for (const Output& output : graph.outputs) {
    int index = output.layer;
    while (index > 0 && graph.layers()[index].op != Op::convolution) index = graph.layers()[index].input;
    closing[index] = true;
  }
  return closing;
}

/// The picture's own pixels, and a closing layer, are too sensitive for bytes.
WeightType choose_type(const Layer& layer, Size size, size_t input_stride, bool closing, Precision precision) {
  if (input_stride % simd::kChannelStep != 0) return WeightType::floats;
  const size_t depth = layer.window.taps() * input_stride;
  const bool memory_bound = size.pixels() == 1 && layer.weights.size() >= kHugeLayer;
  if (precision == Precision::int8 && depth >= kLeastByteDepth && depth <= simd::kMaxByteDepth &&
      (memory_bound || !closing)) {
    return WeightType::bytes;
  }
  return memory_bound ? WeightType::shorts : WeightType::floats;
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
Network load(const std::filesystem::path& file, Precision precision, Import import) {
  const simd::Kernels& kernels = simd::active_kernels();
  const std::string bytes = read_file(file, kMaxModelBytes);
  return about_file(file, [&] { return Network(import(bytes), kernels, precision); });
}

}  // namespace

Network::Network(Graph graph, const simd::Kernels& kernels, Precision precision)
    : kernels_(&kernels.network), input_size_(graph.size(0)), input_channels_(graph.channels(0)) {
  graph = fuse(std::move(graph));
  const std::vector<bool> unpadded = find_unpadded(graph);
  const std::vector<bool> closing = find_closing(graph);
  for (const Layer& layer : graph.layers()) {
    const int index = static_cast<int>(layers_.size());
    const size_t channels = round_up<size_t>(layer.channels, unpadded[index] ? 1 : simd::kChannelStep);
    const auto convolution_weights = [&] {
      const size_t input_stride = layers_[layer.input].channels;
      const WeightType type = choose_type(layer, graph.size(index), input_stride, closing[index], precision);
      return pack_convolution(layer, type, channels, input_stride, *kernels_);
    };
    layers_.push_back({
        .op = layer.op,
        .input = layer.input,
        .residual = layer.residual,
        .window = layer.window,
        .channels = channels,
        .multiply_adds = layer.weights.size(),
        .never_negative = layer.has_weights() ? layer.activation.low >= 0 && layer.activation.high >= 0
                                              : index > 0 && layers_[layer.input].never_negative,
        .weights = layer.op == Op::convolution ? convolution_weights() : pack_taps(layer, channels),
        .bias = padded(layer.bias, channels),
        .slope = padded(layer.activation.slope, channels),
        .low = layer.activation.low,
        .high = layer.activation.high,
    });
  }
  outputs_ = std::move(graph.outputs);
  readers_ = count_readers(layers_, outputs_);
}

Network Network::load_onnx(const std::filesystem::path& file, Size size, Precision precision) {
  return load(file, precision, [&](std::string_view bytes) { return import_onnx(bytes, size); });
}

Network Network::load_dlib(const std::filesystem::path& file, Precision precision) {
  return load(file, precision, import_dlib);
}

}  // namespace l1face::nn
