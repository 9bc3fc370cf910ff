#include "engine/identity/likeness.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/core/vectors.h"
#include "engine/vision/clarity.h"
#include "models/pack_file.h"

namespace l1face {
namespace {

/// So much of a face is taken out along each of the whitening's axes. More also takes what tells adults apart.
constexpr float kAxisShrink = 0.7F;

/// The mean of many faces lacks their noise, so a true match lies this much nearer to it, for each unit of their
/// spread.
constexpr float kSpreadBonus = 0.25F;
/// Faces that are more like each other than like the other set are someone of their own, such as a brother. So much of
/// that lead counts against the match. Higher keeps more relatives apart, and more of one person's ages too.
constexpr float kOwnShapePenalty = 0.6F;
/// Faces that are this much poorer than the other set, as profiles are, owe all of their lead to that.
constexpr float kPoorerByPose = 0.33F;
/// The lead is measured within this range. Faces that are more alike are of one moment, which says no more of who
/// they are, and a poorer match has paid for that already.
constexpr float kLeadFrom = 0.2F;
constexpr float kLeadTo = 0.6F;
/// What cannot be compared is like nothing but the very same picture.
constexpr float kIncomparablePenalty = 0.6F;

/// However small the gallery, a person's relatives and peers are as many chances of a false match as so many strangers.
constexpr size_t kChancesAmongKin = 1000;
/// A weak embedder's rarest matches are with unclear faces, not with kin, so they do not raise its default bar further.
constexpr float kHighestBarForKin = 0.3F;
/// Lower mixes brothers and sisters, and higher splits one person's photos into more groups.
constexpr float kGroupBar = 0.285F;
/// A poor face matches its own good ones less. The bar is so much lower for the whole range of quality between them.
constexpr float kPoorFaceRelief = 0.08F;

// A cohort.
constexpr size_t kMostOffered = 1024;
/// Who stands for each person is a matter of chance, so a level is the mean over so many draws of the members. Among
/// more sets than this, each draw would add seconds.
constexpr size_t kDraws = 8;
constexpr size_t kMostSetsForDraws = 4096;
/// Far below the spread of an embedding's values, and far above their rounding.
constexpr float kPlacePeriod = 0.01F;
constexpr size_t kFewestMembers = 7;
constexpr size_t kMostMembers = 256;
/// A set that comes this near to matching a member may be the same person.
constexpr float kMemberMargin = 0.08F;
/// A level is the mean over the nearest members, but for the first few, or the first half, who may be the face's own
/// person.
constexpr size_t kRanksSkipped = 8;
constexpr size_t kFewestRanks = 4;
constexpr size_t kMembersARank = 25;
/// A small cohort is a noisy sign, so this much of an excess, over its size, does not count.
constexpr float kSmallCohortSlack = 1.0F;
/// Higher names fewer children wrongly, and fewer rightly.
constexpr float kLevelWeight = 0.75F;
/// Enrolled people are known to be different, so all counts that they share beyond this.
constexpr float kKnownPeopleSlack = 0.04F;

/// A dark face attracts other dark faces, which says nothing of its match with a portrait.
float shared_level(const FaceSet& a, const FaceSet& b) { return std::min(a.level(), b.level()); }

}  // namespace

Likeness::Likeness(const Pack& pack, const Roster& roster)
    : thresholds_(pack, roster),
      whitening_(whitening_of(pack)),
      zero_(whitening_ ? whitening_->stranger_cosine : cosine_for(0)),
      group_bar_(std::max(kGroupBar, bar(1))) {}

FaceSet Likeness::face(std::span<const float> unit, float clarity, float quality) const {
  FaceSet face;
  face.sum.assign(unit.begin(), unit.end());
  if (whitening_ && whitening_->centre.size() == unit.size()) whiten(*whitening_, face.sum);
  face.square = face.count = 1;
  face.clarity_sum = clarity;
  face.quality_sum = std::clamp(quality, 0.0F, 1.0F);
  return face;
}

void whiten(const Whitening& whitening, std::span<float> vector) {
  for (size_t i = 0; i < vector.size(); ++i) vector[i] -= whitening.centre[i];
  for (const std::vector<float>& axis : whitening.axes) {
    const float excess = kAxisShrink * dot(vector, axis);
    for (size_t i = 0; i < vector.size(); ++i) vector[i] -= excess * axis[i];
  }
  const float length = std::sqrt(dot(vector, vector));
  if (const bool has_direction = length > 0 && std::isfinite(length); !has_direction) {
    std::ranges::fill(vector, 1 / std::sqrt(static_cast<float>(vector.size())));
    return;
  }
  for (float& value : vector) value /= length;
}

float Likeness::linkage(const FaceSet& a, const FaceSet& b) const {
  return scaled(dot(a.sum, b.sum) / (a.count * b.count)) - shared_level(a, b);
}

float Likeness::operator()(const FaceSet& a, const FaceSet& b) const {
  const bool a_is_larger = std::pair(a.count, -a.square) > std::pair(b.count, -b.square);
  const FaceSet &large = a_is_larger ? a : b, &small = a_is_larger ? b : a;
  const float linked = linkage(a, b);
  const float spread = (1 - large.square / (large.count * large.count)) / (1 - zero_);
  float own_shape = 0;
  if (small.count > 1) {
    const float cohesion = scaled((small.square - small.count) / (small.count * (small.count - 1)));
    const float lead = std::min(cohesion, kLeadTo) - std::max(linked + shared_level(a, b), kLeadFrom);
    const float owed_to_pose = std::clamp((large.quality() - small.quality()) / kPoorerByPose, 0.0F, 1.0F);
    own_shape = (1 - 1 / small.count) * (1 - owed_to_pose) * std::max(lead, 0.0F);
  }
  const bool is_comparable = std::min(a.clarity(), b.clarity()) >= kComparableClarity;
  return linked + kSpreadBonus * spread - kOwnShapePenalty * own_shape -
         (is_comparable ? margin_for(a.clarity(), b.clarity()) : kIncomparablePenalty);
}

float Likeness::bar(size_t among, float false_alarm) const {
  const float excess = std::max(by_chance(kChancesAmongKin, kDefaultFalseAlarm) - kHighestBarForKin, 0.0F);
  return std::max(by_chance(among, false_alarm), by_chance(kChancesAmongKin, false_alarm) - excess);
}

float Likeness::group_bar(float quality_gap) const { return group_bar_ - kPoorFaceRelief * quality_gap; }

float Likeness::cosine_for(float likeness) const {
  return std::lerp(thresholds_.calibration().cosines.front(), 1.0F, likeness);
}

float Likeness::for_cosine(float cosine) const { return (cosine - cosine_for(0)) / (1 - cosine_for(0)); }

// Normalising a sum gains at least what the spread's bonus gives, within this slack.
float Likeness::least_cosine_of_sums(float likeness) const { return std::lerp(zero_, 1.0F, likeness - 0.05F); }

uint64_t Likeness::digest() const {
  uint64_t digest = checksum_of(thresholds_.calibration().cosines);
  if (!whitening_) return digest;
  for (const std::vector<float>& axis : whitening_->axes) digest = digest * kChecksumMixer ^ checksum_of(axis);
  return (digest * kChecksumMixer ^ checksum_of(whitening_->centre)) + checksum_of(std::array{zero_});
}

Cohort::Cohort(const Likeness& likeness, size_t count, const std::function<const FaceSet&(size_t)>& set_at) {
  if (count < kFewestMembers) return;
  const float sure = std::max(kGroupBar, likeness.by_chance(kChancesAmongKin, kDefaultFalseAlarm));
  const float same_person = std::lerp(likeness.zero_, 1.0F, sure - kMemberMargin);
  for (size_t draw = 0; draw < (count <= kMostSetsForDraws ? kDraws : 1); ++draw) {
    // Each has a random place that depends only on itself, and so neither on threads nor on a change to another set.
    std::vector<std::pair<float, size_t>> order(count);
    for (size_t i = 0; i < count; ++i) order[i] = {std::remainder(set_at(i).sum[draw], kPlacePeriod), i};
    std::ranges::sort(order);
    Index members(set_at(0).sum.size());
    for (size_t i = 0; i < std::min(count, kMostOffered) && members.size() < kMostMembers; ++i) {
      const FaceSet& set = set_at(order[i].second);
      float score = 0;
      int64_t id = 0;
      members.search(set.sum, {&score, 1}, {&id, 1}, {.min_score = same_person});
      if (id == Index::kNoId) members.add(std::array{static_cast<int64_t>(i)}, set.sum);
    }
    adopt(std::move(members), likeness);
  }
}

Cohort::Cohort(const Likeness& likeness, const Roster& roster) : is_of_known_people_(true) {
  Index members(roster.index().dim());
  for (const auto& [person, vector] : roster.sample())
    members.add({&person, 1}, likeness.face(unit_vector(vector)).sum);
  adopt(std::move(members), likeness);
}

void Cohort::adopt(Index members, const Likeness& likeness) {
  static_assert(Roster::kMaxSample <= kMostMembers);
  const size_t size = members.size();
  Draw& draw = draws_.emplace_back();
  if (size < kFewestMembers) return;
  draw.members = std::make_shared<Index>(std::move(members));
  draw.first_rank = std::min((size - 1) / 2, kRanksSkipped);
  draw.ranks = std::max(kFewestRanks, size / kMembersARank);
  for (size_t rank = draw.first_rank; rank < draw.first_rank + draw.ranks; ++rank) {
    const double share = (static_cast<double>(rank) + 0.5) / static_cast<double>(size);
    draw.usual_cosine += std::lerp(likeness.zero_, 1.0F, likeness.for_cosine(likeness.thresholds().reached_by(share)));
  }
  draw.usual_cosine /= static_cast<float>(draw.ranks);
  draw.usual_cosine += (1 - likeness.zero_) * kSmallCohortSlack / static_cast<float>(size);
  scale_ = 1 / (1 - likeness.zero_);
}

float Cohort::level_of(const FaceSet& faces) const {
  float excess = 0;
  for (const auto& [members, first_rank, ranks, usual_cosine] : draws_) {
    if (!members) continue;
    std::array<float, kRanksSkipped + kMostMembers / kMembersARank> scores{};
    std::array<int64_t, scores.size()> ids{};
    members->search(faces.sum, std::span(scores).first(first_rank + ranks), std::span(ids).first(first_rank + ranks));
    const std::span counted = std::span(scores).subspan(first_rank, ranks);
    const float mean = std::accumulate(counted.begin(), counted.end(), 0.0F) / static_cast<float>(ranks);
    excess += scale_ * (mean - usual_cosine) / static_cast<float>(draws_.size());
  }
  return std::max({0.0F, kLevelWeight * excess, is_of_known_people_ ? excess - kKnownPeopleSlack : 0});
}

}  // namespace l1face
