#pragma once

#include <string_view>

#include "engine/nn/graph.h"

namespace l1face::nn {

/// Turns the bytes of dlib's face-recognition ResNet into a graph. Its input is the normalised 150x150 RGB picture.
Graph import_dlib(std::string_view bytes);

}  // namespace l1face::nn
