#include "engine/identity/namer.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "engine/vision/clarity.h"

namespace l1face {
namespace {

// Margins, in shares of the way from the threshold to 1, which makes packs alike.
/// A score that needs no second opinion. Lower lets a lookalike share a name with its owner in one frame, and higher
/// leaves a mirror image or a poster unnamed.
constexpr float kSureMargin = 0.3F;
/// What a face that cannot be compared needs: nothing but the very picture that was enrolled gets so far.
constexpr float kIncomparableMargin = 0.8F;
/// How far a score may sink again before a name goes. Wider flickers less, and holds a wrong name longer.
constexpr float kHoldMargin = 0.04F;
/// A score this near the threshold is worth more looks, and waits for them. Wider costs embeddings and delays names.
constexpr float kDoubtMargin = 0.15F;

/// The clarity that templates are taken to have. Lower names fewer strangers in the dark, and fewer friends.
constexpr float kTemplateClarity = 0.95F;

/// Only a name that was earned by this much speaks for other tracks, or one chance match would spread through a video.
constexpr float kSpreadingMargin = 0.02F;

void give_name(TrackIdentity& identity, int64_t person, bool spreads) {
  identity.person = person;
  Cluster& cluster = *identity.cluster;
  if (cluster.person != Index::kNoId && cluster.named_by != identity.track) return;
  cluster.person = spreads ? person : Index::kNoId;
  cluster.named_by = identity.track;
}

auto rank_of(const TrackIdentity& identity) {
  return std::tuple(identity.is_confirmed, identity.person == identity.nearest.id, identity.nearest.score,
                    -identity.track);
}

}  // namespace

float raised_for(float clarity, float threshold) {
  const float margin = clarity < kComparableClarity ? kIncomparableMargin : margin_for(clarity, kTemplateClarity);
  return std::lerp(threshold, 1.0F, margin);
}

float Namer::excess(const TrackIdentity& identity) const {
  const float needed = raised_for(identity.traits.clarity, threshold_.for_face(identity.nearest, identity.is_pooled));
  return (identity.nearest.score - needed) / std::max(1 - needed, 1e-6F);
}

bool Namer::is_sure(const TrackIdentity& identity) const {
  return identity.is_confirmed || (identity.person == identity.nearest.id && excess(identity) >= kSureMargin);
}

int64_t Namer::person_for(const TrackIdentity& identity) const {
  const int64_t nearest = identity.nearest.id;
  const auto is_free = [&](int64_t person) { return std::ranges::count(identity.outranked_for, person) == 0; };
  const float needed = nearest == identity.person ? -kHoldMargin : identity.is_provisional ? kDoubtMargin : 0;
  if (identity.is_confirmed || excess(identity) >= (is_free(nearest) ? needed : kSureMargin)) return nearest;
  // Someone who was named on another track needs only to be the nearest, and to pass as a pair, unless the face is
  // too unclear to have a say.
  const Cluster& cluster = *identity.cluster;
  const bool agrees =
      !identity.traits.has_clear_face || (cluster.person == nearest && identity.nearest.score >= pair_threshold_);
  return agrees && cluster.named_by != identity.track && is_free(cluster.person) ? cluster.person : Index::kNoId;
}

void Namer::name(std::span<TrackIdentity* const> in_view) const {
  for (TrackIdentity* identity : in_view) {
    if (std::exchange(identity->is_decided, true)) continue;
    const int64_t person = person_for(*identity);
    const float earned = identity->is_confirmed ? 1 : person == identity->nearest.id ? excess(*identity) : -1;
    give_name(*identity, person, earned >= kSpreadingMargin);
  }
  // Nobody is in two places at once, so only the best of those who bear one name keeps it without being sure.
  for (TrackIdentity* identity : in_view) {
    const auto outranks = [&](const TrackIdentity* other) {
      return other->person == identity->person && rank_of(*other) > rank_of(*identity);
    };
    if (!identity->named() || std::ranges::none_of(in_view, outranks) || is_sure(*identity)) continue;
    identity->outranked_for.push_back(identity->person);
    give_name(*identity, Index::kNoId, false);
  }
}

bool Namer::is_in_doubt(const TrackIdentity& identity) const {
  return identity.nearest.id != Index::kNoId && std::abs(excess(identity)) < kDoubtMargin;
}

}  // namespace l1face
