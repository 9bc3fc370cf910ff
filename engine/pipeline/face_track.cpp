#include "engine/pipeline/face_track.h"

#include <algorithm>
#include <cmath>

#include "engine/vision/clarity.h"
#include "engine/vision/roll.h"

namespace l1face {
namespace {

/// A thumbnail that is less alike than this from one frame to the next has jumped, and may be someone else's. Higher
/// catches a swap sooner, and costs embeddings.
constexpr float kJumpLikeness = 0.7F;
/// Poor landmarks make a thumbnail jump too. Its patch tells the two apart, if that is this alike and in this place.
constexpr float kUnmovedLikeness = 0.75F;
constexpr float kUnmovedOverlap = 0.5F;
/// A face of at most this quality can jump in every frame, so it is checked only once in so many seconds.
constexpr float kJumpyQuality = 0.5F;
constexpr double kJumpInterval = 0.25;

// When another embedding is worth its time. Gains are a frame's quality over the track's best.
/// A worse face says nothing.
constexpr float kUselessQuality = 0.04F;
/// A clearly better frame is taken at once, but not each step of a face that keeps improving.
constexpr float kBetterGain = 1.5F;
constexpr float kLeastBetterQuality = 0.1F;
constexpr float kWaryBetterGain = 1.25F;
constexpr double kBetterInterval = 0.09;
/// Frames about as good as the best are taken until the pool is full, or this certain. Close ones share their blur and
/// light, and so add less for the same cost, while far ones leave a short track with few.
constexpr float kSettledUncertainty = 0.15F;
/// That holds only while the thumbnail stays this like the last look's, since a swap need not make it jump.
constexpr float kSettledLikeness = 0.9F;
constexpr float kComparableGain = 0.75F;
constexpr double kComparableInterval = 0.4;
constexpr int kUsualLooks = tracking::Evidence::kKept;
/// In their place, for a track whose owner has asked for more.
constexpr double kEagerInterval = 0.2;
constexpr int kEagerLooks = 12;
/// Bounds how long a swap goes unnoticed. A frame of less than kFairGain waits twice as long.
constexpr double kRoutineInterval = 2;
constexpr float kFairGain = 0.5F;
/// A thumbnail this like that of an earlier look shows the same view, and would give the same embedding again.
constexpr float kSameViewLikeness = 0.95F;
constexpr double kSameViewInterval = 8;
/// Even a still face gets so many, since its mirror image steadies the pool.
constexpr int kLeastLooks = 2;

// How long a patch stands in for the detector. Longer saves passes, and misses more of the frames that are worth a
// look.
/// Until then its speed is unknown, and so is whether it is a face.
constexpr int kDetectionsToCarry = 3;
/// The longest that a face which changes goes without the detector.
constexpr double kCarryTime = 0.34;
/// For a face that has hardly changed.
constexpr float kStillLikeness = 0.97F;
constexpr double kStillCarryTime = 1;
/// Such a face keeps its box unless a new detection overlaps that less.
constexpr float kStillOverlap = 0.7F;

/// A change of face is dated within so many moments, which must reach back to the last look before it.
constexpr size_t kRememberedMoments = 160;
/// A level view is cheaper, and finds a face that is tilted less.
constexpr float kFollowedRoll = degrees(25);
/// Every direction is tried once in so many looks at an unclear face, and when the score has fallen this far since the
/// last.
constexpr int kLooksATurnCheck = 6;
constexpr float kTurnedScoreLoss = 0.08F;
/// A face is clear from this worth on. Lower leaves more profiles to their own scores, and higher lets a seat and a
/// suit speak for a face that could have spoken for itself.
constexpr float kClearWorth = 0.45F;
/// What stays unclear must pass as a face once in so many looks. Over hours, any pot does now and then.
constexpr int kLooksForOneAsFace = 5;
constexpr int kKeptViews = 5;
/// Lets recent views push out old ones that were only a little better.
constexpr float kViewAging = 0.99F;

}  // namespace

bool TrackState::has_clear_face() const { return evidence.best_worth() >= kClearWorth; }
bool TrackState::is_no_face() const {
  return evidence.clarity() < kComparableClarity && looks_as_face * kLooksForOneAsFace < evidence.count();
}

bool TrackState::is_brief(double interval) const {
  return strong_sightings < kLeastStrongSightings && strong_sightings * interval < kLeastStrongSeconds;
}

FaceTrack::FaceTrack(int64_t id, const Sighting& sighting, double time, bool is_wary)
    : state_(std::make_shared<TrackState>(TrackState{.id = id, .first_seen = time})),
      motion_(sighting.face.box, time),
      history_{{time, sighting.pixels.thumbnail, sighting.look->embedding}},
      embedded_at_(time),
      is_wary_(is_wary) {}

FaceOnTrack FaceTrack::face() const {
  return {state_, {motion_.predict(motion_.last_seen()), face_.landmarks, face_.score, face_.roll}, quality_};
}

bool FaceTrack::was_clear() const { return face_.score >= kClearScore; }

bool FaceTrack::may_have_turned(const Sighting& sighting) const {
  return (!state_->has_clear_face() && evidence().count() % kLooksATurnCheck == 0) ||
         sighting.face.score < embedded_score_ - kTurnedScoreLoss;
}

// The moments since then are those that, taken together, look most like the newcomer and least like the owner.
double FaceTrack::time_of_change(const Sighting& newcomer, double time) const {
  const Embedding& own = evidence().first_good() ? evidence().first_good()->embedding : evidence().pooled();
  const auto last_sure = std::find_if(history_.rbegin(), std::prev(history_.rend()), [&](const Moment& moment) {
    return !moment.embedding.empty() && dot(moment.embedding, own) > dot(moment.embedding, newcomer.look->embedding);
  });
  float lead = 0;
  float best_lead = 0;
  for (auto moment = history_.rbegin(); moment != last_sure; ++moment) {
    lead += moment->thumbnail.likeness(newcomer.pixels.thumbnail) - moment->thumbnail.likeness(last_sure->thumbnail);
    if (lead > best_lead) time = moment->time;
    best_lead = std::max(best_lead, lead);
  }
  return time;
}

double FaceTrack::disown(const Sighting& sighting, double time) {
  const double since = time_of_change(sighting, time);
  while (history_.size() > 1 && history_.back().time >= since) history_.pop_back();
  state_->last_seen = history_.back().time;
  state_->evidence.drop_after(state_->last_seen);
  return since;
}

double FaceTrack::look_interval(float gain, const FaceThumbnail& view) const {
  if (is_suspect_ && gain > kFairGain) return kComparableInterval;
  if (gain > kComparableGain && wants_more_looks_ && evidence().count() < kEagerLooks) return kEagerInterval;
  if (!is_wary_ && evidence().count() >= kLeastLooks && has_looked_at(view)) return kSameViewInterval;
  const bool is_settled = !is_wary_ && evidence().uncertainty() <= kSettledUncertainty &&
                          embedded_thumbnail_.likeness(view) >= kSettledLikeness;
  if (gain > kComparableGain && evidence().count() < kUsualLooks && !is_settled) return kComparableInterval;
  return (gain > kFairGain ? 1 : 2) * kRoutineInterval;
}

bool FaceTrack::looks_changed(const Sighting& sighting) const {
  return evidence().first_good() && embedded_thumbnail_.likeness(sighting.pixels.thumbnail) < kSameViewLikeness;
}

bool FaceTrack::has_looked_at(const FaceThumbnail& view) const {
  const auto is_same = [&](const FaceThumbnail& seen) { return seen.likeness(view) >= kSameViewLikeness; };
  return is_same(embedded_thumbnail_) || std::ranges::any_of(history_, [&](const Moment& moment) {
           return !moment.embedding.empty() && is_same(moment.thumbnail);
         });
}

std::optional<Sighting> FaceTrack::carry(const CurrentFrame& frame) const {
  const double next_look =
      embedded_at_ + (is_shaken_ ? kJumpInterval : look_interval(quality_ / evidence().best_quality(), thumbnail()));
  const bool may_embed = quality_ >= kUselessQuality && detected_at_ < next_look && frame.time >= next_look;
  const double carried = frame.time - detected_at_;
  if (detections_ < kDetectionsToCarry || may_embed || carried > kStillCarryTime) return std::nullopt;
  auto [face, likeness] = patch_.find(*frame.grey, motion_.predict(frame.time).centre());
  if (likeness < (carried + frame.interval > kCarryTime ? kStillLikeness : kCarriedLikeness)) return std::nullopt;
  face.score = face_.score;
  return Sighting{.face = face, .pixels = pixels_, .carried_for = id()};
}

bool FaceTrack::jumps_to(const Sighting& sighting, const CurrentFrame& frame) const {
  if (sighting.quality() < kUselessQuality || thumbnail().likeness(sighting.pixels.thumbnail) >= kJumpLikeness)
    return false;
  if (is_wary_) return true;
  const FacePatch::Match match = patch_.find(*frame.grey, motion_.predict(frame.time).centre());
  return match.likeness < kUnmovedLikeness || iou(match.face.box, sighting.face.box) < kUnmovedOverlap;
}

Recheck FaceTrack::doubt(const Sighting& sighting, const CurrentFrame& frame) const {
  const float quality = sighting.quality();
  if (sighting.carried_for || quality < kUselessQuality) return Recheck::none;
  const double waited = frame.time - embedded_at_;
  if (is_shaken_ || jumps_to(sighting, frame)) {
    const bool can_wait = !is_wary_ && !frame.is_last && quality <= kJumpyQuality && waited < kJumpInterval;
    return can_wait ? Recheck::none : Recheck::break_in_continuity;
  }
  const float gain = quality / evidence().best_quality();
  const bool is_better = is_wary_ ? gain > kWaryBetterGain : gain > kBetterGain && quality > kLeastBetterQuality;
  const double interval = is_better ? kBetterInterval : look_interval(gain, sighting.pixels.thumbnail);
  return frame.time >= embedded_at_ + interval ? Recheck::routine : Recheck::none;
}

void FaceTrack::offer_view(const Sighting& sighting, const std::function<FaceCrop()>& crop) {
  for (FaceView& view : views_) view.rank *= kViewAging;
  const tracking::Look& look = *sighting.look;
  const auto place = std::ranges::lower_bound(views_, look.worth(), std::greater{}, &FaceView::rank);
  if (place - views_.begin() == kKeptViews) return;
  views_.insert(place, {look, crop(), sighting.face.box.height, sighting.pixels.covering, look.worth()});
  if (views_.size() > kKeptViews) views_.pop_back();
}

void FaceTrack::observe(const Sighting& sighting, const CurrentFrame& frame) {
  const double time = frame.time;
  is_shaken_ = !sighting.look && (is_shaken_ || (!sighting.carried_for && jumps_to(sighting, frame)));
  if (sighting.look) {
    state_->evidence.add(*sighting.look);
    state_->looks_as_face += sighting.passes_as_face ? 1 : 0;
    state_->has_plain_look |= sighting.look->worth() >= kClearWorth && sighting.face.score >= kPlainScore &&
                              sighting.pixels.covering == Covering::none;
    embedded_at_ = time;
    embedded_score_ = sighting.face.score;
    embedded_thumbnail_ = sighting.pixels.thumbnail;
  }
  // The detector's boxes wander even on a still face, and each would be carried for a while.
  std::optional<Box> still;
  if (!sighting.carried_for && detections_ > 0 && frame.grey != nullptr) {
    const FacePatch::Match match = patch_.find(*frame.grey, motion_.predict(time).centre());
    if (match.likeness >= kStillLikeness && iou(match.face.box, sighting.face.box) > kStillOverlap)
      still = match.face.box;
  }
  if (time > motion_.last_seen()) motion_.observe(still.value_or(sighting.face.box), time);
  history_.push_back({time, sighting.pixels.thumbnail, sighting.look ? sighting.look->embedding : Embedding()});
  if (history_.size() > kRememberedMoments) history_.pop_front();
  face_ = sighting.face;
  state_->last_seen = time;
  if (sighting.carried_for) return;

  roll_ = roll_of((sighting.look ? sighting.aligned : sighting.face).landmarks);
  if (std::abs(roll_) < kFollowedRoll) roll_ = 0;
  pixels_ = sighting.pixels;
  quality_ = sighting.quality();
  if (frame.grey != nullptr && !still) patch_ = FacePatch(*frame.grey, face_);
  if (!still) state_->changed_at = time;
  state_->best_score = std::max(state_->best_score, face_.score);
  detected_at_ = time;
  ++detections_;
  if (face_.score >= kFaceScore) ++state_->strong_sightings;
}

}  // namespace l1face
