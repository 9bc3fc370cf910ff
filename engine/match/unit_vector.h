#pragma once

#include <span>

#include "simd/match_kernels.h"

namespace l1face::match {

/// Writes `vector` at unit length, then zeros up to a multiple of simd::kDimStep.
/// Throws if it has no direction; `what` and `row` name it in the message.
void normalise(const simd::MatchKernels& kernels, std::span<const float> vector, float* unit, const char* what,
               size_t row);

}  // namespace l1face::match
