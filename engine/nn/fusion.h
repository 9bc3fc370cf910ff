#pragma once

#include "engine/nn/graph.h"

namespace l1face::nn {

/// An equal graph with fewer layers. Normalisations are folded into weights, sums and activations join the layer
/// before them, narrow sibling heads become one, and what no output needs is dropped.
Graph fuse(Graph graph);

}  // namespace l1face::nn
