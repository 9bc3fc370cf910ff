// Optimal one-to-one assignment.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace l1face::tracking {

inline constexpr int kUnassigned = -1;

/// For each row of a row-major matrix, its column in the pairing with the largest total gain, or kUnassigned.
/// A pair whose gain is not above zero is never made.
std::vector<int> assign(std::span<const float> gains, size_t rows, size_t columns);

}  // namespace l1face::tracking
