#include "engine/nn/onnx_shapes.h"

#include <algorithm>
#include <cmath>

namespace l1face::nn::onnx {
namespace {

constexpr size_t kMostAxes = 8;
/// "To the end" is written as the largest integer.
constexpr float kLargestExtent = 1 << 30;

}  // namespace

bool is_shape_operator(std::string_view op) {
  return op == "Gather" || op == "Unsqueeze" || op == "Concat" || op == "Cast" || op == "Slice";
}

Dims shape_in(const Tensor& constant) {
  if (constant.values.size() > kMostAxes) return {};
  Dims shape(constant.values.size());
  std::ranges::transform(constant.values, shape.begin(), [](float value) {
    return static_cast<int64_t>(std::fmin(std::fmax(value, -kLargestExtent), kLargestExtent));
  });
  return shape;
}

Dims evaluate_shape(const Node& node, std::span<const Dims> operands) {
  if (operands.empty() || std::ranges::any_of(operands, &Dims::empty)) return {};
  const Dims& first = operands[0];
  const auto place = [&](int64_t index) {
    return std::clamp<int64_t>(index < 0 ? index + std::ssize(first) : index, 0, std::ssize(first));
  };
  const auto part = [&](int64_t from, int64_t to) {
    return Dims(first.begin() + from, first.begin() + std::clamp<int64_t>(to, from, std::ssize(first)));
  };
  if (node.op == "Gather")
    return operands.size() == 2 && operands[1].size() == 1 ? part(place(operands[1][0]), place(operands[1][0]) + 1)
                                                           : Dims{};
  if (node.op == "Slice") {
    const bool is_plain =
        operands.size() == 3 || operands.size() == 4 || (operands.size() == 5 && operands[4] == Dims{1});
    return is_plain ? part(place(operands[1][0]), place(operands[2][0])) : Dims{};
  }
  if (node.op != "Concat") return first;
  Dims joined;
  for (const Dims& operand : operands) joined.insert(joined.end(), operand.begin(), operand.end());
  return joined.size() <= kMostAxes ? joined : Dims{};
}

}  // namespace l1face::nn::onnx
