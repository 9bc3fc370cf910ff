// One face that a stream follows, and the rules for when to look at it closely.
#pragma once

#include <deque>

#include "engine/pipeline/current_frame.h"
#include "engine/pipeline/face_patch.h"
#include "engine/pipeline/pipeline.h"
#include "engine/pipeline/sighting.h"
#include "tracking/motion.h"

namespace l1face {

/// Why a sighting that fits a track's motion may be someone else, from the least reason to the most.
enum class Recheck { none, routine, break_in_continuity, cut };

class FaceTrack {
 public:
  /// The first observe() must bring a look. One that `is_wary` saves no look that might tell a stranger sooner.
  FaceTrack(int64_t id, const Sighting& sighting, double time, bool is_wary);

  const std::shared_ptr<TrackState>& state() const { return state_; }
  int64_t id() const { return state_->id; }
  const tracking::Evidence& evidence() const { return state_->evidence; }
  /// As it was last seen.
  FaceOnTrack face() const;
  const tracking::Motion& motion() const { return motion_; }
  const FaceThumbnail& thumbnail() const { return history_.back().thumbnail; }
  /// Of the view in which to look for it next.
  float roll() const { return roll_; }
  double unseen_for(double time) const { return time - motion_.last_seen(); }
  bool was_clear() const;
  /// Whether its next look should try every direction, which costs half as much as an embedding.
  bool may_have_turned(const Sighting& sighting) const;
  void set_wants_more_looks(bool wanted) { wants_more_looks_ = wanted; }
  /// Whether its last good look was unlike its early ones. The next then comes soon.
  bool is_suspect() const { return is_suspect_; }
  void set_suspect(bool is_suspect) { is_suspect_ = is_suspect; }
  /// Says that `sighting` is someone else, who has taken this face's place. Returns when they came.
  double disown(const Sighting& sighting, double time);

  /// Where its last detection has moved to. Empty if the detector should look again.
  std::optional<Sighting> carry(const CurrentFrame& frame) const;
  /// Whether `sighting` is unlike its last look.
  bool looks_changed(const Sighting& sighting) const;
  /// Anything but `none` asks for an embedding.
  Recheck doubt(const Sighting& sighting, const CurrentFrame& frame) const;
  /// Keeps the view if it is among the best few. `crop` makes its picture only then.
  void offer_view(const Sighting& sighting, const std::function<FaceCrop()>& crop);
  const std::vector<FaceView>& views() const { return views_; }
  void observe(const Sighting& sighting, const CurrentFrame& frame);

 private:
  struct Moment {
    double time;
    FaceThumbnail thumbnail;
    Embedding embedding;  ///< Empty unless one was taken then.
  };

  double look_interval(float gain, const FaceThumbnail& view) const;
  bool has_looked_at(const FaceThumbnail& view) const;
  bool jumps_to(const Sighting& sighting, const CurrentFrame& frame) const;
  double time_of_change(const Sighting& newcomer, double time) const;

  std::shared_ptr<TrackState> state_;
  Face face_;
  FaceLook pixels_;
  float quality_ = 0;
  FacePatch patch_;  ///< Of the last detection.
  double detected_at_ = 0;
  int detections_ = 0;
  tracking::Motion motion_;
  float roll_ = 0;
  std::deque<Moment> history_;  ///< The last few seconds, and never empty.
  FaceThumbnail embedded_thumbnail_;
  std::vector<FaceView> views_;
  float embedded_score_ = 0;
  double embedded_at_;
  bool is_wary_;
  bool wants_more_looks_ = false;
  bool is_suspect_ = false;
  bool is_shaken_ = false;  ///< It has jumped since its last look.
};

}  // namespace l1face
