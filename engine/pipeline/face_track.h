// One face that a stream follows, and the rules for when to look at it closely.
#pragma once

#include <optional>

#include "engine/pipeline/pipeline.h"
#include "engine/vision/quality.h"
#include "tracking/motion.h"

namespace l1face {

/// A detection in the current frame, and what has been worked out about it.
struct Sighting {
  Face face;
  FaceLook look;
  bool may_start_track = false;
  float crowding = 0;  ///< The share of its box that another face covers, or that it covers.
  std::optional<Embedding> embedding;
  Landmarks embedded_landmarks{};

  /// Lower where it overlaps another face, since either may be the hidden one.
  float quality() const;
};

/// Why a sighting that fits a track's motion may be someone else, from the least reason to the most.
enum class Doubt { none, routine, break_in_continuity, cut };

class FaceTrack {
 public:
  /// The first observe() must bring an embedding.
  FaceTrack(int64_t id, const Sighting& sighting, double time);

  std::shared_ptr<const TrackState> state() const { return state_; }
  int64_t id() const { return state_->id; }
  const tracking::Evidence& evidence() const { return state_->evidence; }
  /// As it was last seen.
  FaceOnTrack face() const;
  const tracking::Motion& motion() const { return motion_; }
  const FaceThumbnail& thumbnail() const { return thumbnail_; }
  double unseen_for(double time) const { return time - motion_.last_seen(); }
  bool was_clear() const;
  void set_wants_more_looks(bool wanted) { wants_more_looks_ = wanted; }
  /// When the face changed most since its last embedding. If `sighting` is someone else, that is when they came.
  double suspect_since(const Sighting& sighting, double time) const;

  /// Anything but `none` asks for an embedding. `contested` says that another track could have this sighting too.
  Doubt doubt(const Sighting& sighting, double time, bool contested) const;
  /// Keeps the view if it is among the best few. `crop` makes its picture only then.
  void offer_view(const Sighting& sighting, const std::function<FaceCrop()>& crop);
  const std::vector<FaceView>& views() const { return views_; }
  void observe(const Sighting& sighting, double time);

 private:
  bool wants_evidence(const Sighting& sighting, double waited) const;

  std::shared_ptr<TrackState> state_;
  Face face_;
  float quality_ = 0;
  tracking::Motion motion_;
  FaceThumbnail thumbnail_;
  std::vector<FaceView> views_;
  double embedded_at_;
  double weakest_moment_;
  float jump_likeness_;
  float weakest_likeness_ = 1;
  bool wants_more_looks_ = false;
};

}  // namespace l1face
