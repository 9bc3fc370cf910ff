// What cameras learn from a history. It never changes once it is shared.
#pragma once

#include "engine/identity/rejections.h"
#include "engine/live/history_file.h"

namespace l1face {

/// What looks like a face and is no visitor, such as a photo on the wall.
struct Thing {
  std::string camera;
  Box place;  ///< In shares of the picture.
  Embedding face;
};

struct Lessons {
  RulingsByVisit rulings;
  std::vector<Rejection> rejections;
  std::vector<Thing> things;
};

}  // namespace l1face
