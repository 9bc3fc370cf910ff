// Made-up embeddings, whose cosines a test chooses.
#pragma once

#include <cmath>
#include <random>

#include "engine/core/vectors.h"
#include "models/pack.h"

namespace l1face::test {

inline constexpr size_t kFaceDim = 256;

/// Strangers' cosines are those of random directions.
inline Pack made_up_pack() {
  return {.pair_threshold = 0.15F, .calibration = Calibration{{0.145F, 0.192F, 0.23F, 0.262F}}};
}

inline std::vector<float> direction(unsigned seed, size_t dim = kFaceDim) {
  std::mt19937 random(seed);
  std::normal_distribution<float> normal;
  std::vector<float> vector(dim);
  for (float& value : vector) value = normal(random);
  return unit_vector(vector);
}

/// A unit vector with this cosine to `from`, which leans towards `to`.
inline std::vector<float> leaning(const std::vector<float>& from, float cosine, std::vector<float> to) {
  const float shared = dot(from, to);
  for (size_t i = 0; i < to.size(); ++i) to[i] -= shared * from[i];
  to = unit_vector(to);
  for (size_t i = 0; i < to.size(); ++i) to[i] = cosine * from[i] + std::sqrt(1 - cosine * cosine) * to[i];
  return to;
}

}  // namespace l1face::test
