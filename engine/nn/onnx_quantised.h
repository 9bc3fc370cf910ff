#pragma once

#include "engine/nn/onnx_file.h"

namespace l1face::nn::onnx {

/// Stands where a quantised model rounds a tensor: its attributes `min` and `max` are the range that the integers have.
inline constexpr std::string_view kSaturate = "l1face.Saturate";

/// Turns a statically or dynamically quantised model into the float one that it stands for, and returns whether it
/// was one. Weights keep their rounded values. Other tensors keep their ranges, which often hide a ReLU, but are not
/// rounded. What it cannot turn is left for the importer to refuse.
bool dequantise(Model& model);

}  // namespace l1face::nn::onnx
