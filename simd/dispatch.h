// Chooses a kernel table at run time.
#pragma once

#include <span>
#include <string_view>

#include "simd/kernels.h"

namespace l1face::simd {

struct InstructionSet {
  const Kernels* kernels;
  bool usable;  ///< Whether this CPU runs it.
};

/// Every table in this build, the best first and the scalar one last.
std::span<const InstructionSet> instruction_sets();

/// Throws if there is no such table or this CPU cannot run it: a silent fallback would make benchmarks lie.
const Kernels& kernels_named(std::string_view name);

/// The table that L1FACE_ISA names, or else the best usable one.
const Kernels& active_kernels();

}  // namespace l1face::simd
