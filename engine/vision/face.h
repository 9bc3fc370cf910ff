#pragma once

#include <l1face/detected_face.h>

namespace l1face {

// Every detector's scores are put on one scale, on which these mean the same.
/// Below this, a detection is ignored. Up to the next, it may continue a track or be hidden, but counts as no face.
inline constexpr float kWeakScore = 0.45F;
inline constexpr float kFaceScore = kDefaultMinConfidence;
/// Things seldom reach this, and a face that does is not lost again by the detector's whim.
inline constexpr float kClearScore = 0.85F;
/// An upright face with nothing in the way.
inline constexpr float kPlainScore = 0.9F;

/// One detection.
struct Face {
  Box box;
  Landmarks landmarks{};
  float score = 0;  ///< The detector's confidence, from 0 to 1.
  float roll = 0;   ///< Of the view in which it was found: radians, clockwise.
};

inline Box scaled(const Box& box, float factor) {
  return {box.x * factor, box.y * factor, box.width * factor, box.height * factor};
}

/// In the pixels of a picture that is `factor` times as large.
inline Face scaled(Face face, float factor) {
  face.box = scaled(face.box, factor);
  for (Point& point : face.landmarks) point = {point.x * factor, point.y * factor};
  return face;
}

}  // namespace l1face
