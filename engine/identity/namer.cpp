#include "engine/identity/namer.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "engine/vision/quality.h"

namespace l1face {
namespace {

// Margins, in shares of the way from the threshold to 1, which makes packs alike.
/// A score that needs no second opinion. Lower lets a lookalike share a name with its owner in one frame, and higher
/// leaves a mirror image or a poster unnamed.
constexpr float kSureMargin = 0.3F;
/// What a face of no quality needs beyond the threshold. Higher names fewer strangers in the dark, and fewer friends.
constexpr float kPoorFaceMargin = 0.2F;
/// How far a score may sink again before a name goes. Wider flickers less, and holds a wrong name longer.
constexpr float kHoldMargin = 0.04F;
/// A score this near the threshold is worth more looks. Wider costs embeddings that seldom change a name.
constexpr float kDoubtMargin = 0.15F;

void give_name(TrackIdentity& identity, int64_t person) {
  identity.person = person;
  Cluster& cluster = *identity.cluster;
  if (cluster.person != Index::kNoId && cluster.named_by != identity.track) return;
  cluster.person = person;
  cluster.named_by = identity.track;
}

auto rank_of(const TrackIdentity& identity) {
  return std::tuple(identity.is_confirmed, identity.nearest.score, -identity.track);
}

}  // namespace

bool Namer::is_sure(const TrackIdentity& identity) const {
  return identity.is_confirmed || identity.nearest.score >= past_threshold(kSureMargin);
}

bool Namer::passes(const TrackIdentity& identity) const {
  const auto [person, score] = identity.nearest;
  if (is_sure(identity)) return true;
  if (std::ranges::count(identity.outranked_for, person) != 0) return false;
  const float poorness = std::max(1 - identity.quality / kUsableQuality, 0.0F);
  if (score >= past_threshold(kPoorFaceMargin * poorness - (person == identity.person ? kHoldMargin : 0))) return true;
  // Someone who was named on another track needs only to be the nearest, and to pass as a pair.
  return identity.cluster->person == person && identity.cluster->named_by != identity.track && score >= pair_threshold_;
}

void Namer::name(std::span<TrackIdentity* const> in_view) const {
  for (TrackIdentity* identity : in_view) {
    if (!identity->is_decided) give_name(*identity, passes(*identity) ? identity->nearest.id : Index::kNoId);
    identity->is_decided = true;
  }
  // Nobody is in two places at once, so only the best of those who bear one name keeps it without being sure.
  for (TrackIdentity* identity : in_view) {
    const auto outranks = [&](const TrackIdentity* other) {
      return other->person == identity->person && rank_of(*other) > rank_of(*identity);
    };
    if (!identity->named() || is_sure(*identity) || std::ranges::none_of(in_view, outranks)) continue;
    identity->outranked_for.push_back(identity->person);
    give_name(*identity, Index::kNoId);
  }
}

bool Namer::is_in_doubt(const TrackIdentity& identity) const {
  return identity.nearest.id != Index::kNoId &&
         std::abs(identity.nearest.score - threshold_) < kDoubtMargin * (1 - threshold_);
}

}  // namespace l1face
