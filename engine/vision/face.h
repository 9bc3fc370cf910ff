#pragma once

#include <l1face/geometry.h>

namespace l1face {

/// One detection.
struct Face {
  Box box;
  Landmarks landmarks{};
  float score = 0;  ///< The detector's confidence, from 0 to 1.
};

}  // namespace l1face
