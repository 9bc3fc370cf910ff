#include "engine/pipeline/surroundings.h"

#include <algorithm>

#include "engine/vision/clarity.h"

namespace l1face {
namespace {

// The same seat. Looser limits name more profiles, and more of those who take over a seat.
constexpr float kSameShotLikeness = 0.85F;
constexpr float kSeatReach = 0.8F;  ///< In sides of the face.
constexpr float kSeatGrowth = 1.5F;
constexpr float kSeatOutfitDifference = 0.2F;

/// The faces have a veto, which grows with the worse one's worth, until they must pass as a pair. It starts at this
/// share of the way from the pair threshold to 1, around which strangers lie.
constexpr float kSeatSimilarity = -0.3F;
constexpr float kWorthForFullVeto = 0.3F;

/// A track's surroundings are held against those of one to two such intervals ago, which is before most dissolves
/// began.
constexpr double kEarlierInterval = 2.5;
/// Allows for what a camera and its subject do in that time.
constexpr float kSameRoomLikeness = 0.4F;

/// Someone whose face is gone is taken to be there for at most so many seconds, since a dark coat can match a dark
/// wall.
constexpr double kLongestTurnedAway = 20;
constexpr float kTurnedAwayDifference = 0.15F;

}  // namespace

Surroundings::Remembered& Surroundings::entry_for(const std::shared_ptr<TrackState>& track, const Place& first) {
  if (const auto found = tracks_.find(track->id); found != tracks_.end()) return found->second;
  const auto oldest =
      std::ranges::min_element(tracks_, {}, [](const auto& entry) { return entry.second.track->last_seen; });
  if (tracks_.size() >= kRemembered && oldest->second.track->last_seen < first.time) tracks_.erase(oldest);
  return tracks_.emplace(track->id, Remembered{track, first, first, {first, first}}).first->second;
}

void Surroundings::remember(const std::shared_ptr<TrackState>& track, const TrackEnds& ends) {
  entry_for(track, ends.first).last = ends.last;
}

std::optional<TrackEnds> Surroundings::ends_of(int64_t track) const {
  const auto found = tracks_.find(track);
  return found != tracks_.end() ? std::optional(TrackEnds{found->second.first, found->second.last}) : std::nullopt;
}

void Surroundings::observe(const std::shared_ptr<TrackState>& track, const Face& face, const CurrentFrame& frame,
                           const Backdrop& backdrop) {
  const Place place{face, Outfit(frame.image, face), backdrop, frame.time};
  Remembered& remembered = entry_for(track, place);
  if (frame.time > remembered.earlier[1].time + kEarlierInterval) remembered.earlier = {remembered.earlier[1], place};
  remembered.last = place;
  remembered.may_be_there = true;
}

void Surroundings::disown(int64_t track, double time) {
  const auto found = tracks_.find(track);
  if (found == tracks_.end()) return;
  Remembered& remembered = found->second;
  for (const Place* before : {&remembered.earlier.back(), &remembered.earlier.front(), &remembered.first}) {
    if (remembered.last.time >= time) remembered.last = *before;
  }
}

bool Surroundings::is_unchanged(int64_t track, const Face& face, const CurrentFrame& frame,
                                const Backdrop& backdrop) const {
  const auto found = tracks_.find(track);
  if (found == tracks_.end()) return false;
  const Place& then = found->second.earlier[0];
  return then.backdrop.likeness(backdrop) > kSameRoomLikeness &&
         then.outfit.difference(Outfit(frame.image, face)) < kSeatOutfitDifference;
}

float Surroundings::similarity(const TrackState& a, const TrackState& b) const {
  return (a.evidence.similarity(b.evidence.pooled()) - pair_threshold_) / (1 - pair_threshold_);
}

std::optional<Surroundings::Fit> Surroundings::fit(const Remembered& earlier, const Remembered& later) const {
  const TrackState &a = *earlier.track, &b = *later.track;
  if (a.last_seen >= b.first_seen || a.is_no_face()) return std::nullopt;
  const Place &left = earlier.last, &taken = later.first;
  const auto [smaller, larger] = std::ranges::minmax({left.face.box.side(), taken.face.box.side()});
  const bool is_same_seat = larger < kSeatGrowth * smaller &&
                            distance(left.face.box.centre(), taken.face.box.centre()) < kSeatReach * larger &&
                            left.backdrop.likeness(taken.backdrop) > kSameShotLikeness;
  if (!is_same_seat) return std::nullopt;
  const float difference = left.outfit.difference(taken.outfit);
  const bool faces_count = std::min(a.evidence.clarity(), b.evidence.clarity()) >= kComparableClarity;
  const float leeway = 1 - std::min(a.evidence.best_worth(), b.evidence.best_worth()) / kWorthForFullVeto;
  const bool fits = difference < kSeatOutfitDifference && (!faces_count || similarity(a, b) > kSeatSimilarity * leeway);
  return fits ? std::optional(Fit{&a, difference}) : std::nullopt;
}

int64_t Surroundings::forerunner_of(const TrackState& track) const {
  std::vector<Fit> fits;
  for (const auto& [id, earlier] : tracks_) {
    if (track.has_clear_face() && earlier.track->has_clear_face()) continue;
    if (const std::optional<Fit> found = fit(earlier, tracks_.at(track.id))) fits.push_back(*found);
  }
  if (fits.empty()) return 0;
  const Fit best = std::ranges::min(
      fits, {}, [](const Fit& it) { return std::pair(!it.track->has_clear_face(), it.outfit_difference); });
  // If two people fit, neither does.
  const bool has_rival = std::ranges::any_of(fits, [&](const Fit& other) {
    const TrackState &a = *best.track, &b = *other.track;
    const bool were_together = a.first_seen <= b.last_seen && b.first_seen <= a.last_seen;
    return &a != &b && (were_together || (a.has_clear_face() && b.has_clear_face() && similarity(a, b) < 0));
  });
  return has_rival ? 0 : best.track->id;
}

std::vector<int64_t> Surroundings::find_turned_away(const CurrentFrame& frame) {
  std::vector<int64_t> found;
  for (auto& [id, remembered] : tracks_) {
    const double unseen = frame.time - remembered.track->last_seen;
    if (unseen == 0 || !remembered.may_be_there) continue;
    const Place& left = remembered.last;
    const bool is_taken = std::ranges::any_of(tracks_, [&](const auto& other) {
      return other.second.track->last_seen == frame.time && !other.second.track->is_no_face() &&
             iou(other.second.last.face.box, left.face.box) > kTouchingOverlap;
    });
    remembered.may_be_there = !frame.is_cut && !is_taken && unseen > 0 && unseen < kLongestTurnedAway &&
                              left.outfit.difference(Outfit(frame.image, left.face)) < kTurnedAwayDifference;
    if (remembered.may_be_there) found.push_back(id);
  }
  return found;
}

}  // namespace l1face
