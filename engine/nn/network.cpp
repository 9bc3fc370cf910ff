#include "engine/nn/network.h"

#include <algorithm>
#include <utility>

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

/// Fusing hides no such number, so one look afterwards is enough. With no early way out, the loop is vectorised.
void require_finite(const Layer& layer) {
  int others = 0;
  for (const std::vector<float>* values : {&layer.weights, &layer.bias, &layer.activation.slope}) {
    for (const float value : *values) others += std::isfinite(value) ? 0 : 1;
  }
  if (others > 0) throw Error(Errc::bad_format, "a weight is not a finite number");
}

/// From this many weights on, a layer that uses each of them once waits for memory.
constexpr size_t kHugeLayer = size_t{1} << 20;
/// In a layer with fewer weights, rounding the input costs what the integers save.
constexpr size_t kLeastByteWeights = 512;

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

/// The picture's own pixels are too sensitive for bytes.
WeightType choose_first_type(const Layer& layer, size_t input_stride, Precision precision) {
  const bool fits = std::cmp_less_equal(layer.window.y.size, simd::kMaxWordRuns) &&
                    layer.window.x.size * input_stride <= simd::kMaxWordDepth && layer.window != Window{};
  return precision == Precision::int8 && fits ? WeightType::words : WeightType::floats;
}

/// A closing layer is too sensitive for bytes, unless its window averages errors out.
WeightType choose_type(const Layer& layer, Size size, bool closing, Precision precision) {
  const bool memory_bound = size.pixels() == 1 && layer.weights.size() >= kHugeLayer;
  const bool slides = size.pixels() > 1 && layer.window.taps() > 1;
  if (precision == Precision::int8 && layer.weights.size() >= kLeastByteWeights &&
      (memory_bound || slides || !closing)) {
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
    unpadded[i] = layer.op == Op::scale && layer.residual == kNoLayer && layer.activation.slope.empty();
    possible = possible && unpadded[i];
  }
  if (!possible) throw Error(Errc::unsupported, "we lack support for a network that does not open with a convolution");
  return unpadded;
}

template <class Import>
Network load(const std::filesystem::path& file, Precision precision, Import import) {
  const simd::Kernels& kernels = simd::active_kernels();
  std::string bytes = read_file(file, kMaxModelBytes);
  return about_file(file, [&] {
    Graph graph = import(std::exchange(bytes, {}));  // The file's memory is free before the packed weights need theirs.
    return Network(std::move(graph), kernels, precision);
  });
}

}  // namespace

Network::Network(Graph graph, const simd::Kernels& kernels, Precision precision)
    : kernels_(&kernels.network),
      input_size_(graph.size(0)),
      input_channels_(graph.channels(0)),
      was_quantised_(graph.was_quantised) {
  graph = fuse(std::move(graph));
  const std::vector<bool> unpadded = find_unpadded(graph);
  const std::vector<bool> closing = find_closing(graph);
  std::vector<int> places;  // Of the graph's layers among ours, which also have those that round.
  for (const Layer& layer : graph.layers()) {
    const int index = static_cast<int>(places.size());
    const auto place_of = [&](int source) { return source == kNoLayer ? kNoLayer : places[source]; };
    require_finite(layer);
    WeightType type = WeightType::floats;
    if (layer.op == Op::convolution) {
      type = unpadded[layer.input] ? choose_first_type(layer, input_channels_, precision)
                                   : choose_type(layer, graph.size(index), closing[index], precision);
    }
    add_layer(layer, place_of(layer.input), place_of(layer.residual),
              round_up<size_t>(layer.channels, unpadded[index] ? 1 : simd::kChannelStep), type);
    places.push_back(static_cast<int>(layers_.size()) - 1);
  }
  const void* next_weights = nullptr;
  for (size_t i = layers_.size(); i-- > 0;) {
    const AlignedVector<int8_t>& bytes = layers_[i].weights.bytes;
    if (bytes.empty()) continue;
    layers_[i].next_weights = next_weights != nullptr ? next_weights : bytes.data();
    next_weights = bytes.data();
  }
  outputs_ = std::move(graph.outputs);
  for (Output& output : outputs_) output.layer = places[output.layer];
  readers_ = count_readers(layers_, outputs_);
}

void Network::add_layer(const Layer& layer, int input, int residual, size_t channels, WeightType type) {
  const bool signed_input = input == kNoLayer || !layers_[input].never_negative;
  PackedLayer packed{
      .op = layer.op,
      .input = input,
      .residual = residual,
      .window = layer.window,
      .channels = channels,
      .multiply_adds = layer.weights.size(),
      .never_negative = layer.has_weights()
                            ? layer.activation.low >= 0 && layer.activation.high >= 0
                            : !signed_input && (residual == kNoLayer || layers_[residual].never_negative),
      .paired = layer.paired,
      .weights = layer.op == Op::convolution
                     ? pack_convolution(layer, type, channels, layers_[input].channels, signed_input, *kernels_)
                     : pack_taps(layer, channels),
      .bias = padded(layer.bias, channels),
      .slope = padded(layer.activation.slope, channels),
      .low = layer.activation.low,
      .high = layer.activation.high,
  };
  if (layer.op == Op::gate) packed.bias.resize(channels);
  if (type == WeightType::bytes) packed.input = rounding_of(input);
  layers_.push_back(std::move(packed));
}

int Network::rounding_of(int source) {
  const auto rounds_it = [&](const PackedLayer& layer) { return layer.op == Op::round && layer.input == source; };
  const auto place = static_cast<int>(std::ranges::find_if(layers_, rounds_it) - layers_.begin());
  if (place == std::ssize(layers_)) {
    layers_.push_back({.op = Op::round,
                       .input = source,
                       .channels = (layers_[source].channels + simd::kScaleBytes) / sizeof(float),
                       .never_negative = layers_[source].never_negative});
  }
  return place;
}

Network Network::load_onnx(const std::filesystem::path& file, Size size, Precision precision) {
  return load(file, precision, [&](std::string_view bytes) { return import_onnx(bytes, size); });
}

Network Network::load_dlib(const std::filesystem::path& file, Precision precision) {
  return load(file, precision, import_dlib);
}

}  // namespace l1face::nn
