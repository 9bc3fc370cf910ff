#pragma once

#include "engine/pipeline/backdrop.h"
#include "engine/vision/outfit.h"

namespace l1face {

/// Where a face was at one moment, in what clothes and what room.
struct Place {
  Face face;
  Outfit outfit;
  Backdrop backdrop;
  double time = 0;
};

/// Where a track began and ended.
struct TrackEnds {
  Place first;
  Place last;
};

}  // namespace l1face
