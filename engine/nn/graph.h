// A network as a list of layers, in a form that belongs to no file format and no instruction set.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace l1face::nn {

inline constexpr uintmax_t kMaxModelBytes = uintmax_t{1} << 30;
inline constexpr size_t kMaxTensorValues = size_t{1} << 28;
inline constexpr int kMaxChannels = 1 << 16;
inline constexpr int kMaxSide = 1 << 14;
inline constexpr int kMaxWindow = 256;
inline constexpr size_t kMaxOutputs = 64;

struct Size {
  int width = 0;
  int height = 0;

  size_t pixels() const { return static_cast<size_t>(width) * height; }
  bool operator==(const Size&) const = default;
};

/// How a window slides along one axis.
struct Slide {
  int size = 1;
  int stride = 1;
  int pad_before = 0;
  int pad_after = 0;

  int outputs(int inputs) const;
  bool operator==(const Slide&) const = default;
};

struct Window {
  Slide x;
  Slide y;

  static Window square(int size, int stride, int pad) { return {{size, stride, pad, pad}, {size, stride, pad, pad}}; }
  static Window covering(Size size) { return {{size.width}, {size.height}}; }
  size_t taps() const { return static_cast<size_t>(x.size) * y.size; }
  bool operator==(const Window&) const = default;
};

/// y = clamp(x < 0 ? slope * x : x, low, high).
struct Activation {
  std::vector<float> slope;  ///< One a channel, or none.
  float low = -INFINITY;
  float high = INFINITY;

  bool is_identity() const { return slope.empty() && low == -INFINITY && high == INFINITY; }
};

inline float logistic(float value) { return 1 / (1 + std::exp(-value)); }

enum class Op {
  input,        ///< The picture.
  convolution,  ///< `weights` is [channels][window y][window x][input channels].
  depthwise,    ///< `weights` is [channels][window y][window x], unless the layer is `paired`.
  scale,        ///< `weights` is [channels].
  max_pool,
  upsample,  ///< Repeats each pixel by the window's strides.
  extend,    ///< Adds zero channels, and zero pixels by the window's `pad_after`.
  sigmoid,
  gate,   ///< Multiplies each channel by that of `residual`, which is one pixel.
  round,  ///< To bytes, for an integer convolution. Only a Network adds these.
};

inline constexpr int kNoLayer = -1;

/// Layers with weights compute activation(op(input) + bias + residual). A tensor is named by the index of its layer.
struct Layer {
  Op op = Op::input;
  int input = kNoLayer;
  int channels = 0;
  Window window;
  std::vector<float> weights;
  std::vector<float> bias;
  int residual = kNoLayer;
  Activation activation;
  /// Channels 2i and 2i + 1 of a depthwise layer both read both. The weights are then [channels][which input][window].
  bool paired = false;

  bool has_weights() const { return op == Op::convolution || op == Op::depthwise || op == Op::scale; }
};

/// The size that a layer makes of its input's.
Size output_size(Op op, const Window& window, Size input);

inline Size residual_size(Op op, Size output) { return op == Op::gate ? Size{1, 1} : output; }

/// Reorders weights from [output][input of its group][tap] to [output][tap][input], with zeros between the groups.
std::vector<float> interleave_channels(std::vector<float> weights, size_t outputs, size_t inputs, size_t groups = 1);

/// Some of a layer's channels, as the model's file promises them.
struct Output {
  std::string name;
  int layer = kNoLayer;
  int first_channel = 0;
  int channels = 0;
  bool sigmoid = false;         ///< Left to the reader, who needs few of a detector's scores.
  bool channels_first = false;  ///< The order of the values in the file's own tensor.
};

/// Layer 0 is the input, and every layer comes after those that it reads.
class Graph {
 public:
  /// `size` is the input size that the file was made for. A network without dense layers runs at others too.
  Graph(int input_channels, Size size);

  /// Checks the layer against those that it reads, and returns its index. Weights with no bias get zeros.
  int add(Layer layer);
  /// A scale layer that changes nothing, for the caller to give a residual or an activation.
  Layer identity_of(int input) const;
  int add_average_pool(int input, const Window& window);

  int channels(int layer) const { return layers_.at(layer).channels; }
  Size size(int layer) const { return sizes_.at(layer); }
  const std::vector<Layer>& layers() const { return layers_; }
  std::vector<Layer> release_layers() && { return std::move(layers_); }

  std::vector<Output> outputs;
  bool was_quantised = false;  ///< Its file rounds tensors between layers, which we do not.

 private:
  std::vector<Layer> layers_;
  std::vector<Size> sizes_;
  size_t weights_ = 0;
};

/// How many layers and outputs read each layer.
template <class AnyLayer>
std::vector<int> count_readers(const std::vector<AnyLayer>& layers, const std::vector<Output>& outputs) {
  std::vector<int> readers(layers.size());
  for (const AnyLayer& layer : layers) {
    if (layer.input != kNoLayer) ++readers[layer.input];
    if (layer.residual != kNoLayer) ++readers[layer.residual];
  }
  for (const Output& output : outputs) ++readers[output.layer];
  return readers;
}

}  // namespace l1face::nn
