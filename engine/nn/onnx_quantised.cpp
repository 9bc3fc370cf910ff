#include "engine/nn/onnx_quantised.h"

#include <l1face/error.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "engine/core/aligned.h"
#include "engine/nn/graph.h"
#include "engine/nn/onnx_shapes.h"

namespace l1face::nn::onnx {
namespace {

/// An operator on integers. Each of its operands is three inputs: the integers, their scale and their zero point.
struct IntegerOperator {
  std::string_view name;
  std::string_view in_floats;
  size_t operands;
  size_t output_scale;  ///< Its place among the inputs. The zero point follows.
  size_t bias = 0;      ///< Its place, if it can have one.
};

constexpr std::array<IntegerOperator, 9> kIntegerOperators{{
    {"QLinearConv", "Conv", 2, 6, 8},
    {"QLinearMatMul", "MatMul", 2, 6},
    {"com.microsoft.QGemm", "Gemm", 2, 7, 6},
    {"com.microsoft.QLinearAdd", "Add", 2, 6},
    {"com.microsoft.QLinearMul", "Mul", 2, 6},
    {"com.microsoft.QLinearAveragePool", "AveragePool", 1, 3},
    {"com.microsoft.QLinearGlobalAveragePool", "GlobalAveragePool", 1, 3},
    {"com.microsoft.QLinearLeakyRelu", "LeakyRelu", 1, 3},
    {"com.microsoft.QLinearSigmoid", "Sigmoid", 1, 3},
}};

/// A weight is copied when it is rounded, restored and reshaped. More copies are a small file asking for much memory.
constexpr size_t kMostCopies = 4;

/// What a tensor's integers stand for.
struct Grid {
  float scale = 1;
  float zero = 0;

  bool operator==(const Grid&) const = default;
};

Error lacking(const Node& node, const char* form) {
  return {Errc::unsupported, "we lack the operator " + node.op + " with " + form};
}

Error misfit(const Node& node) { return {Errc::bad_format, node.op + ": its scales do not fit its input"}; }

/// Calls `change(value, parameter)` for each value. There is one parameter in all, one for each place along `axis`
/// or, given a `block`, one for each run of that many places along it.
template <class Change>
void apply_along(const Node& node, Tensor& tensor, const Tensor& parameters, int64_t axis, Change change) {
  const auto block = static_cast<size_t>(std::clamp<int64_t>(node.integer("block_size", 0), 0, kMaxTensorValues));
  if (parameters.values.size() == 1) {
    for (float& value : tensor.values) value = change(value, parameters.values[0]);
    return;
  }
  if (axis < 0) axis += std::ssize(tensor.dims);
  if (axis < 0 || axis >= std::ssize(tensor.dims) || tensor.values.empty()) throw misfit(node);
  const size_t length = tensor.dims[axis];
  const size_t inner = std::accumulate(tensor.dims.begin() + axis + 1, tensor.dims.end(), size_t{1}, std::multiplies{});
  const size_t blocks = block == 0 ? 0 : ceil_div(length, block);
  if (parameters.values.size() != (block == 0 ? length : tensor.values.size() / length * blocks)) throw misfit(node);
  float* value = tensor.values.data();
  for (size_t outer = 0; outer < tensor.values.size() / length / inner; ++outer) {
    for (size_t first = 0; first < length; first += std::max<size_t>(block, 1)) {
      const float* own = &parameters.values[block == 0 ? first : (outer * blocks + first / block) * inner];
      float* const end = value + std::clamp<size_t>(block, 1, length - first) * inner;
      if (block == 0 || inner == 1) {
        value = std::transform(value, end, value, [&, parameter = *own](float old) { return change(old, parameter); });
      }
      while (value != end) value = std::transform(value, value + inner, own, value, change);
    }
  }
}

class Dequantiser {
 public:
  explicit Dequantiser(Model& model) : model_(model), reads_(model.nodes) {
    for (size_t i = 0; i < model.initializers.size(); ++i) {
      places_[model.initializers[i].name] = i;
      allowance_ += kMostCopies * model.initializers[i].values.size();
    }
  }

  void run() {
    for (Node& node : std::exchange(model_.nodes, {})) rewrite(node);
  }

 private:
  void rewrite(Node& node) {
    const auto integer = std::ranges::find(kIntegerOperators, node.op, &IntegerOperator::name);
    if (integer != kIntegerOperators.end()) return to_floats(node, *integer);
    if (node.op == "QuantizeLinear") return quantize(node);
    if (node.op == "ConvInteger" || node.op == "MatMulInteger") return centre_weights(node);
    if (node.op == "DequantizeLinear") {
      if (find(node, 0) != nullptr) return keep(node.outputs[0], real_values(node, 0, node.integer("axis", 1)));
      check_grid(node, 0, grid_at(node, 1));
      node.op = "Identity";
    } else if (node.op == "DynamicQuantizeLinear" && node.outputs.size() == 3) {
      grids_[node.outputs[0]] = {};
      keep(node.outputs[1], {.values = {1}});
      keep(node.outputs[2], {.values = {0}});
      node.op = "Identity";
    } else if (!node.inputs.empty() && grids_.contains(node.inputs[0])) {
      grids_[node.outputs[0]] = Grid(grids_[node.inputs[0]]);  // Pooling and reshaping work on the integers.
    }
    if (!fold(node)) model_.nodes.push_back(std::move(node));
  }

  const Tensor* find(const Node& node, size_t input) const {
    const auto found = input < node.inputs.size() ? places_.find(node.inputs[input]) : places_.end();
    return found != places_.end() && model_.initializers[found->second].readable ? &model_.initializers[found->second]
                                                                                 : nullptr;
  }

  const Tensor& required(const Node& node, size_t input) const {
    const Tensor* tensor = find(node, input);
    if (tensor == nullptr || tensor->values.empty())
      throw lacking(node, "a parameter that is computed, or of another type");
    return *tensor;
  }

  Tensor take(const Node& node, size_t input) {
    required(node, input);
    return reads_.take(node.inputs[input], model_.initializers[places_.at(node.inputs[input])]);
  }

  /// Null only if the node leaves that input out.
  const Tensor* optional(const Node& node, size_t input) const {
    return input < node.inputs.size() && !node.inputs[input].empty() ? &required(node, input) : nullptr;
  }

  void keep(const std::string& name, Tensor tensor) {
    const size_t more = std::max<size_t>(tensor.values.size(), 1) - 1;
    if (more > allowance_) throw Error(Errc::limit_exceeded, "the network has too many weights");
    allowance_ -= more;
    tensor.name = name;
    places_[name] = model_.initializers.size();
    model_.initializers.push_back(std::move(tensor));
  }

  Grid grid_at(const Node& node, size_t scale_place) const {
    const std::vector<float>& scales = required(node, scale_place).values;
    if (scales.size() != 1) throw lacking(node, "a range for each channel");
    const Tensor* zero = optional(node, scale_place + 1);
    return {scales[0], zero != nullptr ? zero->values[0] : 0};
  }

  /// We carry real values in place of integers, which is right only if these are read as they were written.
  void check_grid(const Node& node, size_t input, Grid grid) const {
    const auto found = input < node.inputs.size() ? grids_.find(node.inputs[input]) : grids_.end();
    if (found == grids_.end() || found->second != grid) throw lacking(node, "integers of another scale");
  }

  /// The constant at `input`, by the scale and the zero point that follow it.
  Tensor real_values(const Node& node, size_t input, int64_t axis) {
    Tensor tensor = take(node, input);
    if (const Tensor* zero = optional(node, input + 2)) apply_along(node, tensor, *zero, axis, std::minus{});
    apply_along(node, tensor, required(node, input + 1), axis, std::multiplies{});
    return tensor;
  }

  std::pair<float, float> integer_range(const Node& node, size_t zero_place) const {
    const Tensor* zero = optional(node, zero_place);
    if (zero == nullptr && node.integer("output_dtype", 0) != 0) throw lacking(node, "output_dtype");
    return zero != nullptr && zero->is_int8 ? std::pair{-128.0F, 127.0F} : std::pair{0.0F, 255.0F};
  }

  void saturate(const Node& node, const std::string& input, size_t scale_place) {
    const auto [scale, middle] = grids_[node.outputs[0]] = grid_at(node, scale_place);
    const auto [low, high] = integer_range(node, scale_place + 1);
    model_.nodes.push_back(
        {std::string(kSaturate),
         {input},
         node.outputs,
         {{"min", {.floats = {(low - middle) * scale}}}, {"max", {.floats = {(high - middle) * scale}}}}});
  }

  void quantize(const Node& node) {
    if (find(node, 0) == nullptr) return saturate(node, node.inputs.empty() ? "" : node.inputs[0], 1);
    Tensor tensor = required(node, 0);
    const int64_t axis = node.integer("axis", 1);
    apply_along(node, tensor, required(node, 1), axis,
                [](float value, float scale) { return std::nearbyint(value / scale); });
    if (const Tensor* zero = optional(node, 2)) apply_along(node, tensor, *zero, axis, std::plus{});
    const auto [low, high] = integer_range(node, 2);
    for (float& value : tensor.values) value = std::clamp(value, low, high);
    keep(node.outputs[0], std::move(tensor));
  }

  static int64_t output_axis(const Node& node) {
    return node.op.find("Conv") != std::string::npos || node.integer("transB", 0) != 0 ? 0 : -1;
  }

  void to_floats(const Node& node, const IntegerOperator& form) {
    if (node.inputs.size() < 3 * form.operands) throw misfit(node);
    Node result{std::string(form.in_floats), {}, {node.outputs[0] + " in floats"}, node.attributes};
    const auto add_constant = [&](Tensor tensor) {
      result.inputs.push_back(result.outputs[0] + std::to_string(result.inputs.size()));
      keep(result.inputs.back(), std::move(tensor));
    };
    for (size_t input = 0; input < 3 * form.operands; input += 3) {
      if (find(node, input) != nullptr) {
        add_constant(real_values(node, input, output_axis(node)));
      } else {
        check_grid(node, input, grid_at(node, input + 1));
        result.inputs.push_back(node.inputs[input]);
      }
    }
    if (form.bias != 0 && optional(node, form.bias) != nullptr) {
      Tensor bias = required(node, form.bias);
      for (const size_t scale : {1, 4}) apply_along(node, bias, required(node, scale), -1, std::multiplies{});
      add_constant(std::move(bias));
    }
    const bool gives_floats = node.inputs.size() <= form.output_scale;
    if (gives_floats) result.outputs = node.outputs;
    model_.nodes.push_back(result);
    if (!gives_floats) saturate(node, result.outputs[0], form.output_scale);
  }

  /// A dynamic model multiplies integers, and scales the sums afterwards.
  void centre_weights(const Node& node) {
    check_grid(node, 0, {});
    Tensor weights = required(node, 1);
    if (const Tensor* zero = optional(node, 3)) apply_along(node, weights, *zero, output_axis(node), std::minus{});
    const std::string name = node.outputs[0] + " weights";
    keep(name, std::move(weights));
    model_.nodes.push_back(
        {node.op == "ConvInteger" ? "Conv" : "MatMul", {node.inputs[0], name}, node.outputs, node.attributes});
  }

  /// The arithmetic on constants that quantisers leave to the runtime.
  bool fold(const Node& node) {
    if (node.op == "Constant" && node.attributes.contains("value")) {
      const Tensor& value = node.attributes.at("value").tensor;
      allowance_ += (kMostCopies + 1) * value.values.size();
      keep(node.outputs[0], value);
      return true;
    }
    const Tensor* first = find(node, 0);
    if (node.op == "Identity" && first != nullptr) {
      keep(node.outputs[0], *first);
      return true;
    }
    const Tensor* second = find(node, 1);
    if (first == nullptr || second == nullptr) return false;
    if (node.op == "Mul" && first->values.size() == 1) {
      Tensor product = *second;
      apply_along(node, product, *first, 0, std::multiplies{});
      keep(node.outputs[0], std::move(product));
      return true;
    }
    if (node.op != "Reshape") return false;
    Dims dims = shape_in(*second);
    const auto values = static_cast<double>(first->values.size());
    const auto product = [&] { return std::accumulate(dims.begin(), dims.end(), 1.0, std::multiplies<double>{}); };
    if (const auto open = std::ranges::find(dims, -1); open != dims.end() && product() != 0) {
      *open = static_cast<int64_t>(values / -product());
    }
    if (product() != values || std::ranges::any_of(dims, [](int64_t dim) { return dim < 1; })) return false;
    Tensor reshaped = take(node, 0);
    reshaped.dims = std::move(dims);
    keep(node.outputs[0], std::move(reshaped));
    return true;
  }

  Model& model_;
  Reads reads_;
  std::map<std::string, size_t> places_;  ///< Of the constants among the model's initializers.
  std::map<std::string, Grid> grids_;     ///< Of the tensors that the file holds as integers.
  size_t allowance_ = size_t{1} << 20;    ///< The values that further constants may have.
};

}  // namespace

bool dequantise(Model& model) {
  const auto converts = [](const Node& node) {
    return node.op.ends_with("QuantizeLinear") || node.op == "DequantizeLinear";
  };
  if (std::ranges::none_of(model.nodes, converts)) return false;
  Dequantiser(model).run();
  return true;
}

}  // namespace l1face::nn::onnx
