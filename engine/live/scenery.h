// Tells a camera's visitors from faces that belong to the room: photos, statues, and whatever the user has said is no
// face. One thread uses a Scenery.
#pragma once

#include "engine/live/lessons.h"
#include "engine/pipeline/tracked_frame.h"

namespace l1face {

class Scenery {
 public:
  /// Shorter lets a photo's person arrive sooner after the start, and takes more of those who sit still for a photo.
  static constexpr double kStillSeconds = 120;

  /// From the cosine `same_face` on, two embeddings show one face.
  Scenery(std::string camera, float same_face) : camera_(std::move(camera)), same_face_(same_face) {}

  /// Takes a face of the current frame, at `place` in shares of the picture. It is scenery if it has never moved, and
  /// either has not changed for that long or lies on a thing that is known.
  bool holds(const TrackState& track, const Box& place, std::span<const Thing> things);
  /// Requires a track of the current frame.
  bool has_moved(int64_t track) const { return spots_.at(track).has_moved; }

 private:
  struct Spot {
    Box first;
    Box last;
    Embedding face;
    double last_seen = 0;
    bool has_moved = false;
  };

  Spot& spot_of(const TrackState& track, const Box& place);
  bool is_same(const Box& place, const Embedding& face, const Spot& spot) const;

  std::string camera_;
  float same_face_;
  std::map<int64_t, Spot> spots_;  ///< By track.
  std::vector<Thing> found_;
};

}  // namespace l1face
