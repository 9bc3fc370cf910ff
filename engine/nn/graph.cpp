#include "engine/nn/graph.h"

#include <l1face/error.h>

#include <algorithm>

namespace l1face::nn {
namespace {

constexpr size_t kMaxLayers = 4096;

void require(bool holds, const char* problem) {
  if (!holds) throw Error(Errc::bad_format, problem);
}

bool is_sane(const Slide& slide, Op op) {
  const int most_padding = op == Op::extend ? kMaxWindow : slide.size - 1;
  return slide.size >= 1 && slide.size <= kMaxWindow && slide.stride >= 1 && slide.stride <= kMaxWindow &&
         slide.pad_before >= 0 && slide.pad_before <= most_padding && slide.pad_after >= 0 &&
         slide.pad_after <= most_padding;
}

void check_tensor(int channels, Size size) {
  require(channels >= 1 && size.width >= 1 && size.height >= 1, "a layer has no output");
  if (channels > kMaxChannels || size.width > kMaxSide || size.height > kMaxSide ||
      size.pixels() * channels > kMaxTensorValues) {
    throw Error(Errc::limit_exceeded, "a layer's output is too large");
  }
}

void check_weights(const Layer& layer, size_t input_channels) {
  const size_t channels = layer.channels;
  const size_t per_channel = layer.window.taps() * (layer.op == Op::convolution ? input_channels
                                                    : layer.paired              ? 2
                                                                                : 1);
  require(layer.weights.size() == channels * per_channel, "a layer's weights do not fit its input");
  require(layer.bias.size() == channels, "a layer's bias does not fit its output");
  require(layer.activation.slope.empty() || layer.activation.slope.size() == channels,
          "an activation's slopes do not fit its input");
}

/// It takes few enough rows at a time for them to stay in L1.
void transpose(const float* from, size_t rows, size_t columns, float* to, size_t stride) {
  constexpr size_t kRowsATurn = 64;
  for (size_t first = 0; first < rows; first += kRowsATurn) {
    const size_t end = std::min(first + kRowsATurn, rows);
    for (size_t column = 0; column < columns; ++column) {
      for (size_t row = first; row < end; ++row) to[column * stride + row] = from[row * columns + column];
    }
  }
}

}  // namespace

int Slide::outputs(int inputs) const {
  const int room = inputs + pad_before + pad_after - size;
  return room < 0 ? 0 : room / stride + 1;
}

Size output_size(Op op, const Window& window, Size input) {
  if (op == Op::upsample) return {input.width * window.x.stride, input.height * window.y.stride};
  return {window.x.outputs(input.width), window.y.outputs(input.height)};
}

std::vector<float> interleave_channels(std::vector<float> weights, size_t outputs, size_t inputs, size_t groups) {
  if (weights.empty()) return {};
  const size_t group_inputs = inputs / groups;
  const size_t taps = weights.size() / outputs / group_inputs;
  if (weights.size() * groups > kMaxTensorValues) throw Error(Errc::limit_exceeded, "too many weights");
  if (taps == 1 && groups == 1) return weights;
  // Without groups, each filter is reordered where it lies.
  std::vector<float> spread(groups > 1 ? weights.size() * groups : 0);
  std::vector<float>& result = groups > 1 ? spread : weights;
  std::vector<float> filter(group_inputs * taps);
  for (size_t output = 0; output < outputs; ++output) {
    std::copy_n(&weights[output * filter.size()], filter.size(), filter.begin());
    const size_t first_input = output / (outputs / groups) * group_inputs;
    transpose(filter.data(), group_inputs, taps, &result[output * taps * inputs + first_input], inputs);
  }
  return std::move(result);
}

Graph::Graph(int input_channels, Size size) : layers_{{.channels = input_channels}}, sizes_{size} {
  check_tensor(input_channels, size);
}

int Graph::add(Layer layer) {
  if (layers_.size() >= kMaxLayers) throw Error(Errc::limit_exceeded, "the network has too many layers");
  require(is_sane(layer.window.x, layer.op) && is_sane(layer.window.y, layer.op), "a layer's window makes no sense");
  const Size result = output_size(layer.op, layer.window, size(layer.input));
  check_tensor(layer.channels, result);
  require(layer.op == Op::convolution || layer.channels == channels(layer.input) ||
              (layer.op == Op::extend && layer.channels > channels(layer.input)),
          "a layer's channels do not fit its input");
  if (layer.has_weights()) {
    if (layer.bias.empty()) layer.bias.resize(layer.channels);
    check_weights(layer, channels(layer.input));
  }
  if (layer.residual != kNoLayer &&
      (channels(layer.residual) != layer.channels || size(layer.residual) != residual_size(layer.op, result))) {
    throw Error(Errc::unsupported, "inputs of different shapes");
  }
  // A small file can use one constant many times, or spread it over groups.
  weights_ += layer.weights.size();
  if (weights_ > kMaxTensorValues) throw Error(Errc::limit_exceeded, "the network has too many weights");
  layers_.push_back(std::move(layer));
  sizes_.push_back(result);
  return static_cast<int>(layers_.size()) - 1;
}

Layer Graph::identity_of(int input) const {
  return {Op::scale, input, channels(input), {}, std::vector<float>(channels(input), 1)};
}

int Graph::add_average_pool(int input, const Window& window) {
  require(is_sane(window.x, Op::depthwise) && is_sane(window.y, Op::depthwise) &&
              channels(input) * window.taps() <= kMaxTensorValues,
          "a pooling window makes no sense");
  const float share = 1 / static_cast<float>(window.taps());
  return add({Op::depthwise, input, channels(input), window, std::vector(channels(input) * window.taps(), share)});
}

}  // namespace l1face::nn
