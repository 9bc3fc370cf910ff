#pragma once

#include <string_view>

#include "engine/nn/graph.h"

namespace l1face::nn {

/// Turns an ONNX file's bytes into a graph. `size` stands in for an input size that the file leaves open.
/// Throws Errc::unsupported, with the operator's name, for a sound model that needs something we lack.
Graph import_onnx(std::string_view bytes, Size size);

}  // namespace l1face::nn
