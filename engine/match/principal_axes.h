// The directions in which a gallery's faces differ most.
#pragma once

#include <span>
#include <vector>

#include "simd/match_kernels.h"

namespace l1face::match {

struct Axis {
  std::vector<double> direction;
  float variance = 0;
};

/// One axis for each of `centre`'s values, the widest first, from a sample of `rows`. They are orthonormal to a
/// double's precision whatever the rows are. Only their order and their variances are estimates.
std::vector<Axis> principal_axes(const simd::MatchKernels& kernels, std::span<const float> rows,
                                 std::span<const float> centre);

}  // namespace l1face::match
