// What a pipeline hands out: faces on anonymous tracks.
#pragma once

#include <memory>
#include <vector>

#include "engine/vision/face.h"
#include "tracking/evidence.h"

namespace l1face {

/// All that is known of a track so far. Frames that wait in hindsight share it, and so get what is learnt later.
struct TrackState {
  /// A hand or a pattern passes for a face now and then, but seldom this often or this long.
  static constexpr int kLeastStrongSightings = 3;
  static constexpr double kLeastStrongSeconds = 0.3;

  int64_t id = 0;  ///< Counted from 1.
  double first_seen = 0;
  double last_seen = 0;
  int strong_sightings = 0;
  int looks_as_face = 0;  ///< Those in which it passed as one.
  tracking::Evidence evidence;
  /// The earlier track that its surroundings say it continues, or 0. Of the two, at least one has no clear face.
  int64_t forerunner = 0;
  // What only cameras ask. A scan does not store these.
  float best_score = 0;         ///< The detector's.
  bool has_plain_look = false;  ///< Whether a clear look has shown the whole face, uncovered and from the front.
  double changed_at = 0;        ///< When its pixels last differed from those before.

  /// Whether its face says who it is, so that its surroundings have no say.
  bool has_clear_face() const;
  /// Whether it is a pot, an ear or a shadow.
  bool is_no_face() const;
  /// Whether it was seen too seldom to tell, in frames that are `interval` seconds apart.
  bool is_brief(double interval) const;
};

struct FaceOnTrack {
  std::shared_ptr<const TrackState> track;
  Face face;          ///< Its box is smoothed.
  float quality = 0;  ///< In this frame.
  /// Whether the track seems to be no face, or was seen too seldom to tell. Such a one counts only if it gets a name.
  bool is_doubtful = false;
};

/// Where a face may be that has no box in this frame.
struct PossibleFace {
  Box box;
  int64_t track = 0;  ///< The one that was lost there, or 0 for a faint detection.
};

struct TrackedFrame {
  int64_t number = 0;
  double time = 0;
  bool is_photo = false;
  std::vector<FaceOnTrack> faces;  ///< By track.
  std::vector<PossibleFace> possible_faces;
  bool is_cut = false;               ///< Set only along with those.
  std::vector<int64_t> turned_away;  ///< Tracks whose face is gone, while their hair and clothes are still there.
};

}  // namespace l1face
