#include "engine/match/unit_vector.h"

#include <l1face/error.h>

#include <algorithm>
#include <cmath>

#include "engine/core/aligned.h"

namespace l1face::match {

void normalise(const simd::MatchKernels& kernels, std::span<const float> vector, float* unit, const char* what,
               size_t row) {
  const size_t padded = round_up(vector.size(), simd::kDimStep);
  std::fill(std::ranges::copy(vector, unit).out, unit + padded, 0.0F);
  const float square = kernels.dot(unit, unit, padded);
  if (square > 1e-20F && square < 1e20F) {
    const float factor = 1 / std::sqrt(square);
    for (size_t i = 0; i < padded; ++i) unit[i] *= factor;
    return;
  }
  // Either the squares left a float's range or the vector is unusable.
  double wide_square = 0;
  for (const double value : vector) wide_square += value * value;
  if (!std::isnormal(wide_square)) {
    throw Error(Errc::invalid_argument,
                std::string(what) + " " + std::to_string(row) +
                    (wide_square == 0 ? " is all zeros, so it has no direction to compare" : " holds NaN or infinity"));
  }
  const double length = std::sqrt(wide_square);
  for (size_t i = 0; i < vector.size(); ++i) unit[i] = static_cast<float>(unit[i] / length);
}

}  // namespace l1face::match
