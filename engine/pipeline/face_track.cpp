#include "engine/pipeline/face_track.h"

#include <algorithm>

#include "engine/vision/detector.h"

namespace l1face {
namespace {

/// Below this likeness from one frame to the next, the face may have been swapped. A profile's landmarks jitter, so
/// each false alarm lowers a track's own limit, which then recovers.
constexpr float kJumpLikeness = 0.7F;
constexpr float kLowestJumpLikeness = 0.35F;
constexpr float kRecoveryASecond = 0.15F;
/// Next to another face, a slide from one to the other shows as a smaller change than that.
constexpr float kContestedMargin = 0.2F;
constexpr double kDoubtfulGap = 0.25;
/// Doubts that go on, as in a long crossing, are settled this often.
constexpr double kDoubtInterval = 0.2;
constexpr double kRoutineInterval = 2;
/// A worse face says nothing that is worth a network's time.
constexpr float kUselessQuality = 0.04F;
constexpr int kKeptViews = 5;
/// Lets recent views push out old ones that were only a little better.
constexpr float kViewAging = 0.99F;

}  // namespace

FaceTrack::FaceTrack(int64_t id, const Sighting& sighting, double time)
    : identity_(std::make_shared<Identity>(Identity{.track = id, .first_seen = time})),
      motion_(sighting.face.box, time),
      embedded_at_(time),
      weakest_moment_(time),
      jump_likeness_(kJumpLikeness) {}

double FaceTrack::suspect_since(const Sighting& sighting, double time) const {
  return thumbprint_.likeness(sighting.look.thumbprint) <= weakest_likeness_ ? time : weakest_moment_;
}

bool FaceTrack::wants_evidence(const Sighting& sighting, double waited) const {
  const tracking::Evidence& evidence = identity_->evidence;
  const float gain = sighting.quality() / evidence.best_quality();
  if (sighting.quality() < kUselessQuality) return false;
  if (gain > 1.25F) return waited >= 0.09;
  if (gain > 0.75F && evidence.count() < (identity_->borderline ? 10 : 4)) return waited >= 0.2;
  return waited >= (gain > 0.5F ? 1 : 2) * kRoutineInterval;
}

Doubt FaceTrack::doubt(const Sighting& sighting, double time, bool contested) const {
  const double waited = time - embedded_at_;
  const float likeness = thumbprint_.likeness(sighting.look.thumbprint);
  const bool at_stake =
      identity_->named() || std::max(identity_->evidence.best_quality(), sighting.quality()) >= 2 * kUselessQuality;
  const bool sudden = unseen_for(time) > kDoubtfulGap ||
                      (likeness < jump_likeness_ && (contested || sighting.quality() >= kUselessQuality));
  const bool lingering = std::min(likeness, weakest_likeness_) < jump_likeness_ + (contested ? kContestedMargin : 0) &&
                         waited >= kDoubtInterval && sighting.quality() >= kUselessQuality;
  if (at_stake && (sudden || lingering)) return Doubt::break_in_continuity;
  return wants_evidence(sighting, waited) ? Doubt::routine : Doubt::none;
}

void FaceTrack::offer_view(const Sighting& sighting, const std::function<FaceCrop()>& crop) {
  for (FaceView& view : views_) view.quality *= kViewAging;
  const auto place = std::ranges::lower_bound(views_, sighting.quality(), std::greater{}, &FaceView::quality);
  if (place - views_.begin() == kKeptViews) return;
  views_.insert(place, {*sighting.embedding, crop(), sighting.quality()});
  if (views_.size() > kKeptViews) views_.pop_back();
}

void FaceTrack::observe(const Sighting& sighting, double time) {
  const float likeness = thumbprint_.likeness(sighting.look.thumbprint);
  jump_likeness_ = std::min(jump_likeness_ + kRecoveryASecond * static_cast<float>(unseen_for(time)), kJumpLikeness);
  if (sighting.embedding) {
    if (identity_->evidence.count() > 0 && likeness < jump_likeness_)
      jump_likeness_ = std::max(likeness - 0.1F, kLowestJumpLikeness);
    identity_->evidence.add(*sighting.embedding, sighting.quality());
    embedded_at_ = time;
    weakest_likeness_ = 1;
    weakest_moment_ = time;
  } else if (likeness < weakest_likeness_) {
    weakest_likeness_ = likeness;
    weakest_moment_ = time;
  }
  if (time > motion_.last_seen()) motion_.observe(sighting.face.box, time);
  thumbprint_ = sighting.look.thumbprint;
  was_clear_ = sighting.face.score >= 0.85F;
  identity_->last_seen = identity_->member->last_seen = time;
  if (sighting.face.score >= Detector::kDefaultMinScore) ++identity_->strong_sightings;
}

}  // namespace l1face
