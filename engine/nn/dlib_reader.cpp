#include "engine/nn/dlib_reader.h"

#include <l1face/error.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace l1face::nn {
namespace {

Error malformed() {
  return {Errc::bad_format, "not dlib's face-recognition model, or one that is damaged or cut short"};
}

/// dlib's serialisation of numbers, strings and tensors.
class Stream {
 public:
  explicit Stream(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(size_t count) {
    if (count > rest_.size()) throw malformed();
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  /// A byte with the sign and the length, then the magnitude, low byte first.
  int64_t wide_integer() {
    const auto control = static_cast<uint8_t>(take(1)[0]);
    uint64_t magnitude = 0;
    if ((control & 15U) > sizeof magnitude) throw malformed();
    const std::string_view digits = take(control & 15U);
    std::memcpy(&magnitude, digits.data(), digits.size());
    return static_cast<int64_t>((control & 128U) != 0 ? -magnitude : magnitude);
  }

  int count() {
    const int64_t value = wide_integer();
    if (value < 0 || value > static_cast<int64_t>(kMaxTensorValues)) throw malformed();
    return static_cast<int>(value);
  }

  void skip_integers(int count) {
    while (count-- > 0) wide_integer();
  }
  void skip_floats(int count) { skip_integers(2 * count); }  // A mantissa and an exponent each.
  void skip_tensor_view() { skip_integers(5); }              // A version and four dimensions.

  void expect(std::string_view name) {
    if (take(count()) != name) throw malformed();
  }

  std::vector<float> tensor() {
    skip_integers(1);
    size_t values = 1;
    for (int axis = 0; axis < 4; ++axis) {
      values *= count();
      if (values > kMaxTensorValues) throw malformed();
    }
    const std::string_view raw = take(values * sizeof(float));
    std::vector<float> result(values);
    std::copy(raw.begin(), raw.end(), reinterpret_cast<char*>(result.data()));
    return result;
  }

  /// Height, width, their strides and their padding.
  Window window() {
    const std::array fields{count(), count(), count(), count(), count(), count()};
    return {{fields[1], fields[3], fields[5], fields[5]}, {fields[0], fields[2], fields[4], fields[4]}};
  }

 private:
  std::string_view rest_;
};

/// The file holds each layer's parameters, but the wiring was a C++ type in the program that wrote it.
class ResNetReader {
 public:
  explicit ResNetReader(std::string_view bytes) : stream_(bytes) {}

  Graph run() {
    read_header();
    int top = convolution(0);
    stream_.skip_integers(1);  // The first layer ends with the samples to an input.
    top = relu(affine(top));
    top = graph_.add({Op::max_pool, top, graph_.channels(top), pooling("max_pool_2")});
    for (const char block : std::string_view("---v---v--v--v")) top = residual_block(top, block == 'v');
    pooling("avg_pool_2");
    top = dense(graph_.add_average_pool(top, Window::covering(graph_.size(top))));
    graph_.outputs.push_back({"embedding", top, 0, graph_.channels(top)});
    return std::move(graph_);
  }

 private:
  static constexpr int kSide = 150;

  void read_header() {
    stream_.skip_integers(1);
    stream_.expect("loss_metric_2");
    stream_.skip_floats(2);
    constexpr int kInnermostVersion = 3;  // The version of every layer comes first, the outermost one's leading.
    while (stream_.count() != kInnermostVersion) continue;
    stream_.expect("input_rgb_image_sized");
    stream_.skip_floats(3);
    if (stream_.count() != kSide || stream_.count() != kSide) throw malformed();
  }

  void skip_training_state() {
    stream_.take(3);
    for (int i = 0; i < 3; ++i) stream_.tensor();
  }

  int convolution(int input) {
    stream_.expect("con_4");
    const std::vector<float> parameters = stream_.tensor();
    Layer layer{Op::convolution, input, stream_.count(), stream_.window()};
    stream_.skip_tensor_view();
    stream_.skip_tensor_view();
    stream_.skip_floats(4);
    skip_training_state();
    const size_t inputs = graph_.channels(input);
    const size_t taps = layer.window.taps();
    if (taps > kMaxWindow || parameters.size() != layer.channels * (inputs * taps + 1)) throw malformed();
    layer.bias.assign(parameters.end() - layer.channels, parameters.end());
    layer.weights =
        interleave_channels({parameters.begin(), parameters.end() - layer.channels}, layer.channels, inputs);
    return graph_.add(std::move(layer));
  }

  int affine(int input) {
    stream_.expect("affine_");
    const std::vector<float> parameters = stream_.tensor();
    stream_.skip_tensor_view();
    stream_.skip_tensor_view();
    stream_.skip_integers(1);
    skip_training_state();
    const auto middle = parameters.begin() + std::ssize(parameters) / 2;
    return graph_.add(
        {Op::scale, input, graph_.channels(input), {}, {parameters.begin(), middle}, {middle, parameters.end()}});
  }

  int relu(int input) {
    stream_.expect("relu_");
    skip_training_state();
    Layer layer = graph_.identity_of(input);
    layer.activation.low = 0;
    return graph_.add(std::move(layer));
  }

  Window pooling(std::string_view name) {
    stream_.expect(name);
    const Window window = stream_.window();
    skip_training_state();
    return window;
  }

  /// dlib adds tensors of different shapes as if the smaller had zeros beyond its edges.
  int extend_to_cover(int input, int other) {
    const int channels = std::max(graph_.channels(input), graph_.channels(other));
    Window margin;
    margin.x.pad_after = std::max(graph_.size(other).width - graph_.size(input).width, 0);
    margin.y.pad_after = std::max(graph_.size(other).height - graph_.size(input).height, 0);
    if (channels == graph_.channels(input) && margin == Window{}) return input;
    return graph_.add({Op::extend, input, channels, margin});
  }

  int residual_block(int input, bool halves) {
    const int branch = affine(convolution(relu(affine(convolution(input)))));
    const int shortcut = halves ? graph_.add_average_pool(input, pooling("avg_pool_2")) : input;
    stream_.expect("add_prev_");
    skip_training_state();
    Layer sum = graph_.identity_of(extend_to_cover(branch, shortcut));
    sum.residual = extend_to_cover(shortcut, branch);
    return relu(graph_.add(std::move(sum)));
  }

  int dense(int input) {
    stream_.expect("fc_2");
    const int outputs = stream_.count();
    const size_t inputs = stream_.count();
    const std::vector<float> matrix = stream_.tensor();
    stream_.skip_tensor_view();
    stream_.skip_tensor_view();
    stream_.skip_integers(1);
    stream_.skip_floats(4);
    skip_training_state();
    if (matrix.empty() || matrix.size() != inputs * outputs) throw malformed();
    // [input][output] is one filter with a tap for each output, and interleaving it transposes it.
    return graph_.add({Op::convolution, input, outputs, {}, interleave_channels(matrix, 1, inputs)});
  }

  Stream stream_;
  Graph graph_{3, {kSide, kSide}};
};

}  // namespace

Graph import_dlib(std::string_view bytes) { return ResNetReader(bytes).run(); }

}  // namespace l1face::nn
