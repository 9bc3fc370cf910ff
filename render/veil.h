// What hides a face. It is opaque, and made of a few mean colours, so no detail is left in it to be recovered.
#pragma once

#include <vector>

#include "render/pixel.h"
#include "render/scene.h"

namespace l1face::render {

struct Veil {
  static constexpr int kCells = 3;  ///< Along each side.

  Box box;  ///< Takes in hair and chin, and may reach outside the frame.
  Rgba colours[kCells][kCells];
};

/// One for each face without a name and for each glimpse. Requires a frame.
std::vector<Veil> veils_for(const Source& source);

}  // namespace l1face::render
