// One face that a stream follows, and the rules for when to look at it closely.
#pragma once

#include <optional>

#include "engine/pipeline/identity.h"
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

  /// Either of two faces that overlap may be the hidden one.
  float quality() const { return look.quality.overall() * (1 - 0.9F * std::min(2 * crowding, 1.0F)); }
};

/// Why a sighting that fits a track's motion may be someone else, from the least reason to the most.
enum class Doubt { none, routine, break_in_continuity, cut };

class FaceTrack {
 public:
  /// The first observe() must bring an embedding.
  FaceTrack(int64_t id, const Sighting& sighting, double time);

  const std::shared_ptr<Identity>& identity() const { return identity_; }
  const tracking::Motion& motion() const { return motion_; }
  const Thumbprint& thumbprint() const { return thumbprint_; }
  double unseen_for(double time) const { return time - motion_.last_seen(); }
  bool was_clear() const { return was_clear_; }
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

  std::shared_ptr<Identity> identity_;
  tracking::Motion motion_;
  Thumbprint thumbprint_;
  std::vector<FaceView> views_;
  double embedded_at_;
  double weakest_moment_;
  float jump_likeness_;
  float weakest_likeness_ = 1;
  bool was_clear_ = false;
};

}  // namespace l1face
