// What a picture for sharing hides.
//
//   for (const l1face::Box& head : frame.masks.hidden) fill_ellipse(head);
//
// Threads: these are plain values.
#pragma once

#include <l1face/geometry.h>

#include <vector>

namespace l1face {

struct Masks {
  std::vector<Box> hidden{};  ///< The ellipse within each is covered,
  std::vector<Box> clear{};   ///< except in these, which are the faces that have a name.
};

}  // namespace l1face
