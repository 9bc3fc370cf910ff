// Angles within the picture's plane: radians, clockwise.
#pragma once

#include <l1face/geometry.h>

#include <cmath>
#include <numbers>

namespace l1face {

constexpr float degrees(float angle) { return angle * std::numbers::pi_v<float> / 180; }

/// The same direction, within half a turn of 0.
inline float wrapped(float angle) { return std::remainder(angle, degrees(360)); }

/// Where an upright, frontal face has its landmarks, in shares of its box.
inline constexpr Landmarks kUsualLandmarks{
    {{0.28F, 0.39F}, {0.72F, 0.39F}, {0.5F, 0.58F}, {0.31F, 0.74F}, {0.69F, 0.74F}}};

inline float roll_of(const Landmarks& landmarks) {
  const Similarity fit = Similarity::fit(kUsualLandmarks, landmarks);
  return std::atan2(fit.b, fit.a);
}

/// Turns by `roll` and enlarges by `scale`, taking the point `from` to `to`.
inline Similarity turning(float roll, float scale, Point from, Point to) {
  const Similarity turn{scale * std::cos(roll), scale * std::sin(roll)};
  return {turn.a, turn.b, {to.x - turn(from).x, to.y - turn(from).y}};
}

}  // namespace l1face
