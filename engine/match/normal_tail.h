// Lin's fit to the normal distribution's tail, which is easy to turn round.
#pragma once

#include <algorithm>
#include <cmath>

namespace l1face::match {

inline constexpr float kLinear = 0.717F;
inline constexpr float kSquare = 0.416F;

inline float share_beyond(float deviations) {
  return deviations < 0 ? 1 : std::exp(-deviations * (kLinear + kSquare * deviations)) / 2;
}

/// 0 for a half or more.
inline float deviations_for(float share) {
  return (std::sqrt(kLinear * kLinear - 4 * kSquare * std::log(std::min(2 * share, 1.0F))) - kLinear) / (2 * kSquare);
}

}  // namespace l1face::match
