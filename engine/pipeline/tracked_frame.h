// What a pipeline hands out: faces on anonymous tracks.
#pragma once

#include <memory>
#include <vector>

#include "engine/vision/face.h"
#include "tracking/evidence.h"

namespace l1face {

/// All that is known of a track so far. Frames that wait in hindsight share it, and so get what is learnt later.
struct TrackState {
  int64_t id = 0;  ///< Counted from 1.
  double first_seen = 0;
  double last_seen = 0;
  int strong_sightings = 0;
  tracking::Evidence evidence;
};

struct FaceOnTrack {
  std::shared_ptr<const TrackState> track;
  Face face;          ///< Its box is smoothed.
  float quality = 0;  ///< In this frame.
  /// Whether the track was seen too seldom to rule out a hand or a pattern. Such a one counts only if it gets a name.
  bool is_brief = false;
};

/// Where a face may be that has no box in this frame.
struct PossibleFace {
  Box box;
  int64_t track = 0;  ///< The one that was just lost there, or 0 for a doubtful detection.
};

struct TrackedFrame {
  int64_t number = 0;
  double time = 0;
  std::vector<FaceOnTrack> faces;  ///< By track.
  std::vector<PossibleFace> possible_faces;
};

}  // namespace l1face
