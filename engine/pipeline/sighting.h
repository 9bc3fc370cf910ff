#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "engine/vision/quality.h"
#include "tracking/evidence.h"

namespace l1face {

/// A detection in the current frame, and what has been worked out about it.
struct Sighting {
  Face face;
  FaceLook pixels;
  bool may_start_track = false;
  /// The track whose patch has put it here, without the detector. Its score and `pixels` are that track's last.
  std::optional<int64_t> carried_for;
  float crowding = 0;  ///< The share of its box that another face covers, or that it covers.
  /// Only if it has been embedded: that look, and the face as it was aligned for it.
  std::optional<tracking::Look> look;
  Face aligned;
  bool was_confirmed = false;  ///< Whether the closer look for that found it too.
  bool passes_as_face = false;

  /// Lower where it overlaps another face, since either may be the hidden one.
  float quality() const {
    constexpr float kHalfCoveredShare = 0.1F;
    return pixels.quality.overall() * std::lerp(1.0F, kHalfCoveredShare, std::min(2 * crowding, 1.0F));
  }
};

}  // namespace l1face
