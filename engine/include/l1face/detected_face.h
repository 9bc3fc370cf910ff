// A face that the detector has found.
//
//   for (const l1face::DetectedFace& face : models.detect(picture)) draw(face.box);
//
// Threads: this is a plain value.
#pragma once

#include <l1face/geometry.h>

namespace l1face {

/// Lower finds more faces that are small or half hidden, and more things that are none.
inline constexpr float kDefaultMinConfidence = 0.7F;
/// In pixels: the least that a search may ask for. The detector finds nothing smaller, however much it enlarges.
inline constexpr float kSmallestMinFace = 10;

struct DetectedFace {
  Box box;
  Landmarks landmarks{};
  float confidence = 0;  ///< The detector's, from 0 to 1.
  float quality = 0;     ///< How well it can be recognised, from 0 to 1. Below 0.15, it is too poor to enrol.
};

}  // namespace l1face
