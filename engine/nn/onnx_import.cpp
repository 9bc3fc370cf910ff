#include "engine/nn/onnx_import.h"

#include <fmt/format.h>
#include <l1face/error.h>

#include <algorithm>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>

#include "engine/nn/onnx_quantised.h"
#include "engine/nn/onnx_shapes.h"

namespace l1face::nn {
namespace {

using onnx::Dims;
using onnx::Node;
using onnx::Tensor;

/// Our tensors always interleave their channels. This is how the file sees one, so reshaping moves no data.
enum class View {
  planes,       ///< [1, C, H, W]
  flat_planes,  ///< [1, C * H * W]
  pixels,       ///< [1, H, W, C] or a reshaping of it, which can only be an output.
};

struct Value {
  int layer = kNoLayer;
  View view = View::planes;
  bool sigmoid = false;
};

void support(bool holds, const char* form) {
  if (!holds) throw Error(Errc::unsupported, form);
}

void require(bool holds, const std::string& problem) {
  if (!holds) throw Error(Errc::bad_format, problem);
}

/// Keeps an absurd number absurd, for the graph to refuse, where a cast could wrap it.
int narrow(int64_t value) { return static_cast<int>(std::clamp<int64_t>(value, -1, kMaxChannels + 1)); }

Slide padded_to_cover(Slide slide, int inputs, bool extra_after) {
  if (slide.stride < 1) return slide;
  const int total = std::max((inputs - 1) / slide.stride * slide.stride + slide.size - inputs, 0);
  slide.pad_before = extra_after ? total / 2 : total - total / 2;
  slide.pad_after = total - slide.pad_before;
  return slide;
}

Window window_of(const Node& node, const Dims& kernel, Size input) {
  const Dims strides = node.integers("strides", {1, 1});
  const Dims pads = node.integers("pads", {0, 0, 0, 0});
  support(kernel.size() == 2 && strides.size() == 2 && pads.size() == 4, "a window that is not two-dimensional");
  support(node.integers("dilations", {1, 1}) == Dims{1, 1}, "dilation");
  support(std::max(pads[0], pads[2]) < kernel[0] && std::max(pads[1], pads[3]) < kernel[1],
          "padding as wide as the window");
  const auto along = [&](int axis) {
    return Slide{narrow(kernel[axis]), narrow(strides[axis]), narrow(pads[axis]), narrow(pads[axis + 2])};
  };
  const auto ends_evenly = [](Slide slide, int inputs) {
    return slide.stride > 0 && (inputs + slide.pad_before + slide.pad_after - slide.size) % slide.stride == 0;
  };
  support(
      node.integer("ceil_mode", 0) == 0 || (ends_evenly(along(1), input.width) && ends_evenly(along(0), input.height)),
      "ceil_mode");
  const std::string automatic = node.text("auto_pad", "NOTSET");
  if (!automatic.starts_with("SAME")) return {along(1), along(0)};
  const bool extra_after = automatic == "SAME_UPPER";
  return {padded_to_cover(along(1), input.width, extra_after), padded_to_cover(along(0), input.height, extra_after)};
}

class Importer {
 public:
  Importer(onnx::Model model, Size size) : model_(std::move(model)) {
    const bool quantised = onnx::dequantise(model_);
    reads_ = onnx::Reads(model_.nodes);
    for (Tensor& tensor : std::exchange(model_.initializers, {})) {
      if (reads_.contains(tensor.name)) constants_[tensor.name] = std::move(tensor);
    }
    // Older files list their weights among the inputs, and a quantiser may leave those that it has replaced.
    std::erase_if(model_.inputs, [&](const onnx::Port& port) {
      return constants_.contains(port.name) || !reads_.contains(port.name);
    });
    require(!model_.inputs.empty(), "the model reads no input");
    support(model_.inputs.size() == 1, "we lack support for a model with several inputs");
    const Dims& dims = model_.inputs[0].dims;
    support(dims.size() == 4 && dims[1] >= 1 && dims[1] <= 4, "we lack support for an input that is not [1, C, H, W]");
    if (dims[2] > 0 && dims[3] > 0) size = {narrow(dims[3]), narrow(dims[2])};
    graph_.emplace(narrow(dims[1]), size);
    graph_->was_quantised = quantised;
    values_[model_.inputs[0].name] = {0};
  }

  Graph run() {
    if (model_.outputs.size() > kMaxOutputs) throw Error(Errc::limit_exceeded, "the network has too many outputs");
    for (const Node& node : model_.nodes) import(node);
    for (const onnx::Port& port : model_.outputs) {
      const auto found = values_.find(port.name);
      require(found != values_.end(), "nothing computes the output " + port.name);
      const auto [layer, view, sigmoid] = found->second;
      graph_->outputs.push_back({port.name, layer, 0, graph_->channels(layer), sigmoid, view != View::pixels});
    }
    return std::move(*graph_);
  }

 private:
  void import(const Node& node) {
    using Handler = Value (Importer::*)(const Node&);
    static const std::unordered_map<std::string, Handler> handlers{
        {"Add", &Importer::arithmetic},
        {"AveragePool", &Importer::pool},
        {"BatchNormalization", &Importer::batch_normalization},
        {"Cast", &Importer::cast},
        {"Clip", &Importer::activation},
        {"Conv", &Importer::convolution},
        {"Div", &Importer::arithmetic},
        {"Dropout", &Importer::identity},
        {"Flatten", &Importer::flatten},
        {"Gemm", &Importer::dense},
        {"GlobalAveragePool", &Importer::pool},
        {"HardSigmoid", &Importer::activation},
        {"Identity", &Importer::identity},
        {"LeakyRelu", &Importer::activation},
        {"MatMul", &Importer::dense},
        {"MaxPool", &Importer::pool},
        {"Mul", &Importer::arithmetic},
        {"PRelu", &Importer::activation},
        {"ReduceMean", &Importer::mean},
        {"Relu", &Importer::activation},
        {"Reshape", &Importer::reshape},
        {"Resize", &Importer::resize},
        {"Sigmoid", &Importer::sigmoid},
        {"Squeeze", &Importer::flatten},
        {"Sub", &Importer::arithmetic},
        {"Transpose", &Importer::transpose},
        {"Unsqueeze", &Importer::unflatten},
        {std::string(onnx::kSaturate), &Importer::saturate},
    };
    if (import_without_layer(node)) return;
    const auto handler = handlers.find(node.op);
    if (handler == handlers.end()) throw Error(Errc::unsupported, "we lack the operator " + node.op);
    try {
      values_[node.outputs[0]] = (this->*handler->second)(node);
    } catch (const Error& error) {
      throw Error(error.code(), error.code() == Errc::unsupported
                                    ? fmt::format("we lack the operator {} with {}", node.op, error.what())
                                    : fmt::format("{}: {}", node.op, error.what()));
    }
  }

  /// Constants, and the arithmetic on shapes that exporters write for "whatever the batch or the picture's size".
  bool import_without_layer(const Node& node) {
    const std::string& result = node.outputs[0];
    if (node.op == "Constant" && node.attributes.contains("value")) {
      constants_[result] = node.attributes.at("value").tensor;
      return true;
    }
    if (node.op == "Identity" && is_constant(node, 0)) {
      constants_[result] = Tensor(constant(node, 0));
      return true;
    }
    if (node.op == "Shape") {
      if (const auto found = has_input(node, 0) ? values_.find(node.inputs[0]) : values_.end();
          found != values_.end() && found->second.view == View::planes) {
        const int layer = found->second.layer;
        shapes_[result] = {1, graph_->channels(layer), graph_->size(layer).height, graph_->size(layer).width};
      }
      return true;
    }
    const auto is_tensor = [&](const std::string& name) { return values_.contains(name); };
    if (!onnx::is_shape_operator(node.op) || std::ranges::any_of(node.inputs, is_tensor)) return false;
    if (node.op == "Concat" && node.inputs.size() == 2) flat_shapes_.insert(result);
    std::vector<Dims> operands;
    operands.reserve(node.inputs.size());
    for (const std::string& name : node.inputs) operands.push_back(shape_called(name));
    shapes_[result] = evaluate_shape(node, operands);
    return true;
  }

  /// At the size that the graph is made for. Empty if it is not known.
  Dims shape_called(const std::string& name) const {
    if (const auto found = shapes_.find(name); found != shapes_.end()) return found->second;
    const auto found = constants_.find(name);
    return found != constants_.end() ? shape_in(found->second) : Dims{};
  }

  static bool has_input(const Node& node, size_t i) { return i < node.inputs.size() && !node.inputs[i].empty(); }
  bool is_constant(const Node& node, size_t i) const {
    return has_input(node, i) && constants_.contains(node.inputs[i]);
  }

  const Tensor& constant(const Node& node, size_t i) const {
    require(has_input(node, i), "an input is missing");
    support(is_constant(node, i), "a computed input where we need a constant");
    const Tensor& tensor = constants_.at(node.inputs[i]);
    support(tensor.readable, "weights that are not 32-bit floats inside the file");
    return tensor;
  }

  Tensor take_constant(const Node& node, size_t i) {
    constant(node, i);
    return reads_.take(node.inputs[i], constants_.at(node.inputs[i]));
  }

  Value any_value(const Node& node, size_t i = 0) const {
    require(has_input(node, i), "an input is missing");
    support(values_.contains(node.inputs[i]), "an input that does not come from the picture");
    return values_.at(node.inputs[i]);
  }

  /// An input whose channels run along the file's axis 1.
  Value value(const Node& node, size_t i = 0) {
    Value found = any_value(node, i);
    if (found.sigmoid) found = {graph_->add({Op::sigmoid, found.layer, graph_->channels(found.layer)}), found.view};
    support(found.view == View::planes || (found.view == View::flat_planes && graph_->size(found.layer).pixels() == 1),
            "a reshaped input");
    return found;
  }

  /// A constant that broadcasts over `input` with one number a channel.
  std::vector<float> per_channel(const Tensor& tensor, Value input) const {
    const int channels = graph_->channels(input.layer);
    if (tensor.values.size() == 1) return std::vector(channels, tensor.values[0]);
    const size_t from_end = input.view == View::planes ? 3 : 1;
    support(std::ssize(tensor.values) == channels && tensor.dims.size() >= from_end &&
                tensor.dims[tensor.dims.size() - from_end] == channels,
            "a constant that is not one number a channel");
    return tensor.values;
  }

  Value identity(const Node& node) { return any_value(node); }

  Value cast(const Node& node) {
    support(node.integer("to", 0) == 1, "a type other than float");
    return any_value(node);
  }

  Value saturate(const Node& node) {
    const Value input = any_value(node);
    if (input.sigmoid) return input;
    Layer layer = graph_->identity_of(input.layer);
    layer.activation = {{}, node.number("min", 0), node.number("max", 0)};
    return {graph_->add(std::move(layer)), input.view};
  }

  Value convolution(const Node& node) {
    const int input = value(node).layer;
    Tensor weights = take_constant(node, 1);
    support(weights.dims.size() == 4, "a window that is not two-dimensional");
    const int64_t inputs = graph_->channels(input);
    const int64_t outputs = weights.dims[0];
    const int64_t groups = narrow(node.integer("group", 1));
    require(!weights.values.empty() && groups >= 1 && weights.dims[1] * groups == inputs && outputs % groups == 0,
            "its weights do not fit its input");
    const bool paired = 2 * groups == inputs && outputs == inputs;
    const bool depthwise = paired || (groups == inputs && groups == outputs);
    return {graph_->add({.op = depthwise ? Op::depthwise : Op::convolution,
                         .input = input,
                         .channels = narrow(outputs),
                         .window = window_of(node, {weights.dims[2], weights.dims[3]}, graph_->size(input)),
                         .weights = depthwise ? std::move(weights.values)
                                              : interleave_channels(std::move(weights.values), outputs, inputs, groups),
                         .bias = has_input(node, 2) ? constant(node, 2).values : std::vector<float>{},
                         .paired = paired})};
  }

  /// A dense layer is a convolution whose window covers its input.
  Value dense(const Node& node) {
    const Value input = any_value(node);
    support(input.view == View::flat_planes && !input.sigmoid, "an input that is not a flattened picture");
    support(node.integer("transA", 0) == 0 && node.number("alpha", 1) == 1 && node.number("beta", 1) == 1,
            "transA, alpha or beta");
    Tensor matrix = take_constant(node, 1);
    const bool row_an_output = node.integer("transB", 0) != 0;
    const Size size = graph_->size(input.layer);
    const size_t channels = graph_->channels(input.layer);
    const size_t depth = size.pixels() * channels;
    require(matrix.dims.size() == 2 && !matrix.values.empty() &&
                static_cast<size_t>(matrix.dims[row_an_output ? 1 : 0]) == depth,
            "its weights do not fit its input");
    const size_t outputs = matrix.values.size() / depth;
    if (!row_an_output) matrix.values = interleave_channels(std::move(matrix.values), 1, depth);
    return {graph_->add({Op::convolution, input.layer, narrow(static_cast<int64_t>(outputs)), Window::covering(size),
                         interleave_channels(std::move(matrix.values), outputs, channels),
                         has_input(node, 2) ? constant(node, 2).values : std::vector<float>{}}),
            View::flat_planes};
  }

  Value batch_normalization(const Node& node) {
    const Value input = value(node);
    Layer layer = graph_->identity_of(input.layer);
    const auto parameter = [&](size_t i) {
      require(constant(node, i).values.size() == layer.weights.size(), "its statistics do not fit its input");
      return constant(node, i).values;
    };
    const std::vector<float> gain = parameter(1), offset = parameter(2), mean = parameter(3), variance = parameter(4);
    for (size_t c = 0; c < gain.size(); ++c) {
      layer.weights[c] = gain[c] / std::sqrt(variance[c] + node.number("epsilon", 1e-5F));
      layer.bias.push_back(offset[c] - mean[c] * layer.weights[c]);
    }
    return {graph_->add(std::move(layer)), input.view};
  }

  /// Squeeze-and-excitation: a tensor times one number a channel, which was computed from it.
  Value gate(const Node& node) {
    Value gated = value(node, 0);
    Value gates = value(node, 1);
    if (graph_->size(gates.layer).pixels() != 1) std::swap(gated, gates);
    support(gated.view == gates.view, "inputs of different shapes");
    return {
        graph_->add(
            {.op = Op::gate, .input = gated.layer, .channels = graph_->channels(gated.layer), .residual = gates.layer}),
        gated.view};
  }

  Value arithmetic(const Node& node) {
    if (node.op == "Mul" && !is_constant(node, 0) && !is_constant(node, 1)) return gate(node);
    const bool swapped = is_constant(node, 0) && (node.op == "Add" || node.op == "Mul");
    const Value input = value(node, swapped ? 1 : 0);
    const size_t other = swapped ? 0 : 1;
    Layer layer = graph_->identity_of(input.layer);
    if (node.op == "Add" && !is_constant(node, other)) {
      const Value addend = value(node, other);
      support(addend.view == input.view, "inputs of different shapes");
      layer.residual = addend.layer;
    } else {
      std::vector<float> operand = per_channel(constant(node, other), input);
      for (float& number : operand) {
        if (node.op == "Sub") number = -number;
        if (node.op == "Div") number = 1 / number;
      }
      (node.op == "Add" || node.op == "Sub" ? layer.bias : layer.weights) = std::move(operand);
    }
    return {graph_->add(std::move(layer)), input.view};
  }

  Value activation(const Node& node) {
    const Value input = value(node);
    Layer layer = graph_->identity_of(input.layer);
    Activation& result = layer.activation;
    if (node.op == "Relu") result.low = 0;
    if (node.op == "LeakyRelu") result.slope.assign(layer.channels, node.number("alpha", 0.01F));
    if (node.op == "PRelu") result.slope = per_channel(constant(node, 1), input);
    if (node.op == "HardSigmoid") {
      layer.weights.assign(layer.channels, node.number("alpha", 0.2F));
      layer.bias.assign(layer.channels, node.number("beta", 0.5F));
      result = {{}, 0, 1};
    }
    if (node.op == "Clip") {  // Its limits are attributes before opset 11, and inputs from then on.
      const auto limit = [&](size_t i, const char* name, float none) {
        if (!has_input(node, i)) return node.number(name, none);
        require(constant(node, i).values.size() == 1, "a limit is not one number");
        return constant(node, i).values[0];
      };
      result = {{}, limit(1, "min", -INFINITY), limit(2, "max", INFINITY)};
    }
    return {graph_->add(std::move(layer)), input.view};
  }

  Value pool(const Node& node) {
    const int input = value(node).layer;
    const Size size = graph_->size(input);
    if (node.op == "GlobalAveragePool") return {graph_->add_average_pool(input, Window::covering(size))};
    const Window window = window_of(node, node.integers("kernel_shape", {}), size);
    if (node.op == "MaxPool") return {graph_->add({Op::max_pool, input, graph_->channels(input), window})};
    const bool padded = window.x.pad_before + window.x.pad_after + window.y.pad_before + window.y.pad_after > 0;
    support(!padded || node.integer("count_include_pad", 0) != 0, "padding that the average leaves out");
    return {graph_->add_average_pool(input, window)};
  }

  Value mean(const Node& node) {
    const Value input = value(node);
    Dims axes = has_input(node, 1) ? shape_called(node.inputs[1]) : node.integers("axes", {});
    for (int64_t& axis : axes) axis = axis < 0 ? axis + 4 : axis;
    support(input.view == View::planes && (axes == Dims{2, 3} || axes == Dims{3, 2}), "axes other than the picture's");
    return {graph_->add_average_pool(input.layer, Window::covering(graph_->size(input.layer))),
            node.integer("keepdims", 1) != 0 ? View::planes : View::flat_planes};
  }

  std::vector<float> scales_to(const Dims& shape, int input) const {
    support(shape.size() == 4, "sizes that we cannot work out");
    const auto ratio = [&](size_t axis, int from) {
      return static_cast<float>(shape[axis]) / static_cast<float>(from);
    };
    const Size size = graph_->size(input);
    return {ratio(0, 1), ratio(1, graph_->channels(input)), ratio(2, size.height), ratio(3, size.width)};
  }

  Value resize(const Node& node) {
    const int input = value(node).layer;
    const std::string coordinates = node.text("coordinate_transformation_mode", "half_pixel");
    const std::string rounding = node.text("nearest_mode", "round_prefer_floor");
    support(
        node.text("mode", "nearest") == "nearest" && ((coordinates == "asymmetric" && rounding == "floor") ||
                                                      (coordinates == "half_pixel" && rounding.starts_with("round"))),
        "a mode other than repeating pixels");
    const std::vector<float> scales = has_input(node, 3) ? scales_to(shape_called(node.inputs[3]), input)
                                                         : constant(node, node.inputs.size() == 2 ? 1 : 2).values;
    const auto is_whole = [](float scale) { return scale >= 1 && scale <= kMaxWindow && scale == std::floor(scale); };
    support(scales.size() == 4 && scales[0] == 1 && scales[1] == 1 && is_whole(scales[2]) && is_whole(scales[3]),
            "a scale that is not a whole number");
    const Window factors{{1, static_cast<int>(scales[3])}, {1, static_cast<int>(scales[2])}};
    return {graph_->add({Op::upsample, input, graph_->channels(input), factors})};
  }

  Value sigmoid(const Node& node) {
    Value result = any_value(node);
    support(!result.sigmoid, "an input from Sigmoid");
    result.sigmoid = true;
    return result;
  }

  Value transpose(const Node& node) {
    const Dims order = node.integers("perm", {});  // The batch is one picture, so its axis may go anywhere.
    support(order == Dims{0, 2, 3, 1} || order == Dims{2, 3, 0, 1}, "an order other than channels last");
    return {value(node).layer, View::pixels};
  }

  Value flatten(const Node& node) {
    Value result = any_value(node);
    support(node.integer("axis", 1) == 1, "an axis other than 1");
    support(node.op != "Squeeze" || graph_->size(result.layer).pixels() == 1, "an input of several pixels");
    if (result.view == View::planes) result.view = View::flat_planes;
    return result;
  }

  Value unflatten(const Node& node) {
    Value result = any_value(node);
    support(graph_->size(result.layer).pixels() == 1, "an input of several pixels");
    result.view = View::planes;
    return result;
  }

  Value reshape(const Node& node) {
    if (any_value(node).view == View::pixels) return any_value(node);
    if (const Dims wanted = has_input(node, 1) ? shape_called(node.inputs[1]) : Dims{};
        wanted.size() == 4 && wanted[2] == 1 && wanted[3] == 1) {
      return unflatten(node);
    }
    if (has_input(node, 1) && flat_shapes_.contains(node.inputs[1])) return flatten(node);
    const std::vector<float>& shape = constant(node, 1).values;
    const int layer = any_value(node).layer;
    const auto all = static_cast<float>(graph_->size(layer).pixels() * graph_->channels(layer));
    support(shape.size() == 2 && shape[0] <= 1 && (shape[1] == -1 || shape[1] == all), "a shape that is not flat");
    return flatten(node);
  }

  onnx::Model model_;
  onnx::Reads reads_;
  std::optional<Graph> graph_;
  std::unordered_map<std::string, Tensor> constants_;
  std::unordered_map<std::string, Value> values_;
  std::unordered_map<std::string, Dims> shapes_;
  std::set<std::string> flat_shapes_;  ///< Computed shapes with two axes.
};

}  // namespace

Graph import_onnx(std::string_view bytes, Size size) { return Importer(onnx::parse(bytes), size).run(); }

}  // namespace l1face::nn
