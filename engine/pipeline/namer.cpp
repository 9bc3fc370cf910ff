#include "engine/pipeline/namer.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/pipeline/thresholds.h"

namespace l1face {
namespace {

/// Earlier tracks are forgotten, which keeps a camera's memory flat.
constexpr size_t kRememberedTracks = 4096;
/// Embeddings of worse faces resemble each other more than their owners.
constexpr float kUsableQuality = 0.15F;
constexpr float kSureShare = 0.3F;
/// How far a score may sink again before a name that has been shown goes.
constexpr float kHoldShare = -0.04F;

}  // namespace

Namer::Namer(const FaceModels& models, std::shared_ptr<const Roster> roster, const PipelineOptions& options,
             StageTimes& times)
    : roster_(std::move(roster)),
      search_mode_(options.search_mode),
      times_(times),
      pair_threshold_(models.pack().pair_threshold),
      cast_(models.dim()) {
  const Thresholds thresholds(models.pack(), *roster_);
  threshold_ = options.threshold.value_or(thresholds.for_templates(roster_->index.size(), options.false_alarm));
  same_face_ = thresholds.for_templates(kRememberedTracks, 0.01F);
}

bool Namer::deserves(const Identity& identity, int64_t person, float score) const {
  if (std::ranges::count(identity.outranked_for, person) != 0) return score >= past_threshold(kSureShare);
  const float doubt = std::max(1 - identity.evidence.best_quality() / kUsableQuality, 0.0F);
  if (score >= past_threshold(0.2F * doubt + (person == identity.shown_as ? kHoldShare : 0))) return true;
  // Someone who was named earlier needs only to be the nearest, and to pass as a pair.
  return identity.known_as == person && score >= pair_threshold_;
}

void Namer::name(Identity& identity) {
  const Match nearest = times_.measure(Stage::match, [&] {
    join_cast(identity);
    Match found;
    roster_->index.search(identity.evidence.pooled(), {&found.score, 1}, {&found.id, 1}, {search_mode_});
    return found;
  });
  times_.compares += static_cast<int64_t>(roster_->index.size() + cast_.size());
  const bool named = nearest.id != Index::kNoId && deserves(identity, nearest.id, nearest.score);
  identity.score = nearest.id != Index::kNoId ? nearest.score : 0;
  identity.borderline =
      nearest.id != Index::kNoId && std::abs(nearest.score - threshold_) < past_threshold(0.15F) - threshold_;
  identity.person = named ? nearest.id : Index::kNoId;
  identity.name = named ? roster_->names.at(nearest.id) : "";
  if (identity.known_as == Index::kNoId) identity.member->person = identity.person;
}

void Namer::join_cast(Identity& identity) {
  if (identity.evidence.best_quality() < kUsableQuality) return;
  cast_.remove({&identity.track, 1});
  std::array<float, 4> scores{};
  std::array<int64_t, 4> tracks{};
  cast_.search(identity.evidence.pooled(), scores, tracks, {.min_score = same_face_});
  for (const int64_t track : tracks) {
    if (track == Index::kNoId || members_.at(track) == identity.member) break;
    if (members_.at(track)->last_seen >= identity.first_seen) continue;  // Nobody is in two places at once.
    identity.member = members_.at(track);
    identity.known_as = identity.member->person;
    break;
  }
  cast_.add({&identity.track, 1}, identity.evidence.pooled());
  members_[identity.track] = identity.member;
  if (members_.size() > kRememberedTracks) {
    cast_.remove({&members_.begin()->first, 1});
    members_.erase(members_.begin());
  }
}

void Namer::settle_twins(std::span<Identity* const> visible) {
  for (Identity* identity : visible) {
    const auto outranks = [&](const Identity* other) {
      return other->person == identity->person &&
             std::pair(other->score, -other->track) > std::pair(identity->score, -identity->track);
    };
    if (identity->named() && identity->score < past_threshold(kSureShare) && std::ranges::any_of(visible, outranks)) {
      identity->outranked_for.push_back(std::exchange(identity->person, Index::kNoId));
      identity->name.clear();
      identity->member->person = identity->known_as;
    }
  }
}

}  // namespace l1face
