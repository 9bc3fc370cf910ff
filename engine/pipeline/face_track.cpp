#include "engine/pipeline/face_track.h"

#include <algorithm>
#include <cmath>

#include "engine/vision/detector.h"

namespace l1face {
namespace {

// When a face may have been swapped. Higher likenesses and shorter times catch a swap sooner, and cost embeddings.
/// A thumbnail that is less alike than this from one frame to the next has jumped.
constexpr float kJumpLikeness = 0.7F;
/// A profile's landmarks jitter, so each false alarm puts a track's own limit this far below what it saw, down to the
/// lowest. The limit then recovers.
constexpr float kJitterMargin = 0.1F;
constexpr float kLowestJumpLikeness = 0.35F;
constexpr float kRecoveryASecond = 0.15F;
/// Next to another face, a slide from one to the other shows as a smaller change than a jump.
constexpr float kContestedMargin = 0.2F;
/// Seconds out of sight after which motion alone no longer vouches for a face.
constexpr double kDoubtfulGap = 0.25;
/// Doubts that go on, as in a long crossing, are settled this often.
constexpr double kDoubtInterval = 0.2;

// When another embedding is worth its time. Gains are a frame's quality over the track's best.
/// A worse face says nothing.
constexpr float kUselessQuality = 0.04F;
/// A clearly better frame is taken at once, but not each step of a face that keeps improving.
constexpr float kBetterGain = 1.25F;
constexpr double kBetterInterval = 0.09;
/// Frames about as good as the best are taken until the pool is full. Close ones share their blur and light, and so add
/// less for the same cost, while far ones leave a short track with few.
constexpr float kComparableGain = 0.75F;
constexpr double kComparableInterval = 0.4;
constexpr int kUsualLooks = tracking::Evidence::kKept;
/// In their place, for a track whose owner has asked for more.
constexpr double kEagerInterval = 0.2;
constexpr int kEagerLooks = 12;
/// Bounds how long a swap goes unnoticed. A frame of less than kFairGain waits twice as long.
constexpr double kRoutineInterval = 2;
constexpr float kFairGain = 0.5F;

/// A face that is half covered by another keeps this share of its quality.
constexpr float kCrowdedQuality = 0.1F;
/// A detection this sure does not vanish by the detector's whim.
constexpr float kClearScore = 0.85F;
constexpr int kKeptViews = 5;
/// Lets recent views push out old ones that were only a little better.
constexpr float kViewAging = 0.99F;

}  // namespace

float Sighting::quality() const {
  return look.quality.overall() * std::lerp(1.0F, kCrowdedQuality, std::min(2 * crowding, 1.0F));
}

FaceTrack::FaceTrack(int64_t id, const Sighting& sighting, double time)
    : state_(std::make_shared<TrackState>(TrackState{.id = id, .first_seen = time})),
      motion_(sighting.face.box, time),
      embedded_at_(time),
      weakest_moment_(time),
      jump_likeness_(kJumpLikeness) {}

FaceOnTrack FaceTrack::face() const {
  return {state_, {motion_.predict(motion_.last_seen()), face_.landmarks, face_.score}, quality_};
}

bool FaceTrack::was_clear() const { return face_.score >= kClearScore; }

double FaceTrack::suspect_since(const Sighting& sighting, double time) const {
  return thumbnail_.likeness(sighting.look.thumbnail) <= weakest_likeness_ ? time : weakest_moment_;
}

bool FaceTrack::wants_evidence(const Sighting& sighting, double waited) const {
  const float gain = sighting.quality() / evidence().best_quality();
  if (sighting.quality() < kUselessQuality) return false;
  if (gain > kBetterGain) return waited >= kBetterInterval;
  if (gain > kComparableGain && evidence().count() < (wants_more_looks_ ? kEagerLooks : kUsualLooks))
    return waited >= (wants_more_looks_ ? kEagerInterval : kComparableInterval);
  return waited >= (gain > kFairGain ? 1 : 2) * kRoutineInterval;
}

Doubt FaceTrack::doubt(const Sighting& sighting, double time, bool contested) const {
  const double waited = time - embedded_at_;
  const float likeness = thumbnail_.likeness(sighting.look.thumbnail);
  const bool at_stake = std::max(evidence().best_quality(), sighting.quality()) >= 2 * kUselessQuality;
  const bool sudden = unseen_for(time) > kDoubtfulGap ||
                      (likeness < jump_likeness_ && (contested || sighting.quality() >= kUselessQuality));
  const bool lingering = std::min(likeness, weakest_likeness_) < jump_likeness_ + (contested ? kContestedMargin : 0) &&
                         waited >= kDoubtInterval && sighting.quality() >= kUselessQuality;
  if (at_stake && (sudden || lingering)) return Doubt::break_in_continuity;
  return wants_evidence(sighting, waited) ? Doubt::routine : Doubt::none;
}

void FaceTrack::offer_view(const Sighting& sighting, const std::function<FaceCrop()>& crop) {
  for (FaceView& view : views_) view.rank *= kViewAging;
  const auto place = std::ranges::lower_bound(views_, sighting.quality(), std::greater{}, &FaceView::rank);
  if (place - views_.begin() == kKeptViews) return;
  views_.insert(place, {*sighting.embedding, crop(), sighting.quality(), sighting.face.box.height, sighting.quality()});
  if (views_.size() > kKeptViews) views_.pop_back();
}

void FaceTrack::observe(const Sighting& sighting, double time) {
  const float likeness = thumbnail_.likeness(sighting.look.thumbnail);
  jump_likeness_ = std::min(jump_likeness_ + kRecoveryASecond * static_cast<float>(unseen_for(time)), kJumpLikeness);
  if (sighting.embedding) {
    if (state_->evidence.count() > 0 && likeness < jump_likeness_)
      jump_likeness_ = std::max(likeness - kJitterMargin, kLowestJumpLikeness);
    state_->evidence.add(*sighting.embedding, sighting.quality());
    embedded_at_ = time;
    weakest_likeness_ = 1;
    weakest_moment_ = time;
  } else if (likeness < weakest_likeness_) {
    weakest_likeness_ = likeness;
    weakest_moment_ = time;
  }
  if (time > motion_.last_seen()) motion_.observe(sighting.face.box, time);
  thumbnail_ = sighting.look.thumbnail;
  face_ = sighting.face;
  quality_ = sighting.quality();
  state_->last_seen = time;
  if (sighting.face.score >= Detector::kDefaultMinScore) ++state_->strong_sightings;
}

}  // namespace l1face
