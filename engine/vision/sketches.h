// Drawn pictures that show what an embedder makes of no face, of a face without features, and of a sharp one.
#pragma once

#include <l1face/geometry.h>
#include <l1face/image.h>

namespace l1face {

enum class Sketch {
  blotches,
  blurred_face,
  inverted_face,
  sharp_face,
};

/// Where a drawn face has them.
inline constexpr Landmarks kSketchLandmarks{
    {{38.3F, 51.6F}, {73.5F, 51.6F}, {56, 71.7F}, {41.5F, 92.3F}, {70.7F, 92.3F}}};

/// Each `number` gives another, and the same one everywhere.
Image draw_sketch(Sketch kind, int number);

}  // namespace l1face
