// Models that parse but make no sense, and what must hold when they run.
#pragma once

#include <string>
#include <string_view>

#include "engine/nn/graph.h"

namespace l1face::fuzz {

/// Aborts, which is how a fuzzer hears of a fault.
void require(bool holds, const char* fault);

/// An ONNX file whose every choice comes from `choices`. Its shapes mostly fit, and its weights are tame.
std::string nonsense_model(std::string_view choices);

/// Prepares the graph in both precisions, and runs it unless that would be slow. A sanitizer cannot see a stray access
/// within the arena, so with `tame` weights the results must also equal those of the scalar kernels, and of strips.
void run_if_small(const nn::Graph& graph, bool tame);

}  // namespace l1face::fuzz
