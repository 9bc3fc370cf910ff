// Works out, while a file is read, the shapes that it computes from other shapes.
#pragma once

#include <span>

#include "engine/nn/onnx_file.h"

namespace l1face::nn::onnx {

/// A shape, or a part of one. Empty stands for one that is not known.
using Dims = std::vector<int64_t>;

bool is_shape_operator(std::string_view op);
/// Empty unless the constant could be a shape or pick from one.
Dims shape_in(const Tensor& constant);
Dims evaluate_shape(const Node& node, std::span<const Dims> operands);

}  // namespace l1face::nn::onnx
