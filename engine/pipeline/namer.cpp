#include "engine/pipeline/namer.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/pipeline/thresholds.h"

namespace l1face {
namespace {

/// Earlier tracks are forgotten, which keeps a camera's memory flat.
constexpr size_t kRememberedTracks = 4096;
constexpr float kSureShare = 0.3F;
/// How far a score may sink again before a name that has been shown goes.
constexpr float kHoldShare = -0.04F;

}  // namespace

Namer::Namer(const FaceModels& models, std::shared_ptr<const Roster> roster, const PipelineOptions& options,
             StageTimes& times)
    : pack_(models.pack()), options_(options), times_(times), cast_(models.dim()) {
  set_roster(std::move(roster));
}

bool Namer::set_roster(std::shared_ptr<const Roster> roster) {
  if (roster == roster_ && roster->size() == templates_) return false;
  templates_ = roster->size();
  const Thresholds thresholds(pack_, *roster);
  threshold_ = options_.threshold.value_or(thresholds.for_templates(templates_, options_.false_alarm));
  same_face_ = thresholds.for_templates(kRememberedTracks, 0.01F);
  roster_ = std::move(roster);
  return true;
}

void Namer::forget_cast() {
  std::vector<int64_t> tracks(members_.size());
  std::ranges::transform(members_, tracks.begin(), [](const auto& entry) { return entry.first; });
  cast_.remove(tracks);
  members_.clear();
}

void Namer::set_false_alarm(float share) {
  threshold_ = Thresholds(pack_, *roster_).for_templates(roster_->size(), share);
  options_.false_alarm = share;
  options_.threshold.reset();
}

// A rejection stands until the score has come half of the way to 1, as it does if that face is enrolled after all.
Match Namer::nearest_person(const Identity& identity) const {
  const std::vector<Match>& rejected = identity.member->rejected;
  std::vector<float> scores(rejected.size() + 1);
  std::vector<int64_t> people(scores.size());
  roster_->index().search(identity.evidence.pooled(), scores, people, {options_.search_mode});
  for (size_t i = 0; i < people.size() && people[i] != Index::kNoId; ++i) {
    const auto rules_out = [&](const Match& match) {
      return match.id == people[i] && scores[i] < (match.score + 1) / 2 + 0.005F;
    };
    if (std::ranges::none_of(rejected, rules_out)) return {people[i], scores[i]};
  }
  return {Index::kNoId, 0};
}

bool Namer::deserves(const Identity& identity, int64_t person, float score) const {
  if (std::ranges::count(identity.outranked_for, person) != 0) return score >= past_threshold(kSureShare);
  const float doubt = std::max(1 - identity.evidence.best_quality() / kUsableQuality, 0.0F);
  if (score >= past_threshold(0.2F * doubt + (person == identity.shown_as ? kHoldShare : 0))) return true;
  // Someone who was named earlier needs only to be the nearest, and to pass as a pair.
  return identity.known_as == person && score >= pack_.pair_threshold;
}

void Namer::name(Identity& identity) {
  const Match nearest = times_.measure(Stage::match, [&] {
    join_cast(identity);
    return nearest_person(identity);
  });
  times_.compares += static_cast<int64_t>(roster_->size() + cast_.size());
  const bool named = nearest.id != Index::kNoId && deserves(identity, nearest.id, nearest.score);
  identity.score = nearest.score;
  identity.borderline =
      nearest.id != Index::kNoId && std::abs(nearest.score - threshold_) < past_threshold(0.15F) - threshold_;
  identity.person = named ? nearest.id : Index::kNoId;
  identity.name = named ? roster_->name(nearest.id) : "";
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
    std::ranges::copy(identity.member->rejected, std::back_inserter(members_.at(track)->rejected));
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
