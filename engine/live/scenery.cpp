#include "engine/live/scenery.h"

#include <algorithm>

#include "engine/core/vectors.h"

namespace l1face {
namespace {

/// A face has moved once it overlaps its first place less. That is about half its width, which no box's wandering is.
constexpr float kUnmovedOverlap = 0.35F;
/// Someone whose face was lost for up to so many seconds still counts as having come by moving.
constexpr double kLongestAbsence = 600;
constexpr size_t kMostSpots = 256;
constexpr size_t kMostThings = 256;

}  // namespace

bool Scenery::is_same(const Box& place, const Embedding& face, const Spot& spot) const {
  return iou(place, spot.first) >= kUnmovedOverlap && dot(face, spot.face) >= same_face_;
}

Scenery::Spot& Scenery::spot_of(const TrackState& track, const Box& place) {
  if (const auto known = spots_.find(track.id); known != spots_.end()) return known->second;
  const auto last_seen = [](const auto& entry) { return entry.second.last_seen; };
  const auto oldest = std::ranges::min_element(spots_, {}, last_seen);
  if (spots_.size() >= kMostSpots && last_seen(*oldest) < track.last_seen) spots_.erase(oldest);
  Spot spot{place, place, track.evidence.pooled()};
  spot.has_moved = std::ranges::any_of(spots_, [&](const auto& entry) {
    const Spot& earlier = entry.second;
    return earlier.has_moved && last_seen(entry) > track.last_seen - kLongestAbsence &&
           is_same(earlier.last, earlier.face, spot);
  });
  return spots_.emplace(track.id, std::move(spot)).first->second;
}

bool Scenery::holds(const TrackState& track, const Box& place, std::span<const Thing> things) {
  Spot& spot = spot_of(track, place);
  std::tie(spot.last, spot.face, spot.last_seen) = std::tie(place, track.evidence.pooled(), track.last_seen);
  spot.has_moved |= iou(spot.first, place) < kUnmovedOverlap;
  if (spot.has_moved) return false;
  const auto is_it = [&](const Thing& thing) {
    return thing.camera == camera_ && is_same(thing.place, thing.face, spot);
  };
  if (std::ranges::any_of(things, is_it) || std::ranges::any_of(found_, is_it)) return true;
  if (track.last_seen < track.changed_at + kStillSeconds) return false;
  if (found_.size() == kMostThings) found_.erase(found_.begin());
  found_.push_back({camera_, place, track.evidence.pooled()});
  return true;
}

}  // namespace l1face
