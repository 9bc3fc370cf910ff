// Arithmetic on single embeddings. Many at once belong in an Index.
#pragma once

#include <array>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

namespace l1face {

/// For unit vectors, their cosine. `b` is at least as long as `a`.
inline float dot(std::span<const float> a, std::span<const float> b) {
  // The compiler may not reorder a sum, so it can use vectors only if there are several.
  std::array<float, 16> sums{};
  const size_t whole = a.size() / sums.size() * sums.size();
  for (size_t i = 0; i < whole; i += sums.size()) {
    for (size_t lane = 0; lane < sums.size(); ++lane) sums[lane] += a[i + lane] * b[i + lane];
  }
  for (size_t lane = 0; lane < a.size() % sums.size(); ++lane) sums[lane] += a[whole + lane] * b[whole + lane];
  return std::reduce(sums.begin(), sums.end());
}

/// Summed in doubles, which no float's square overflows.
template <class Values>
double length_of(const Values& values) {
  double square = 0;
  for (const double value : values) square += value * value;
  return std::sqrt(square);
}

/// Zeros, or values that are not finite, give NaN.
template <class Values>
std::vector<float> unit_vector(const Values& values) {
  const double length = length_of(values);
  std::vector<float> unit(values.size());
  for (size_t i = 0; i < unit.size(); ++i) unit[i] = static_cast<float>(values[i] / length);
  return unit;
}

}  // namespace l1face
