#include "engine/identity/enrolled.h"

#include <numeric>
#include <set>

namespace l1face {
namespace {

/// So many people's whitened templates are kept.
constexpr size_t kMostKeptPeople = 4096;
/// In a large gallery, the next few people show how many chances a face has there. A smaller one has none near enough.
constexpr size_t kRunnersUp = 10;
constexpr size_t kPeopleForRunnersUp = 100;
/// Higher also punishes the true matches of ordinary faces.
constexpr float kCrowdingWeight = 0.6F;
/// Without its most attractive strangers, a large gallery does with this share less of what it adds to the bar.
constexpr float kRefundedShare = 0.4F;
/// So many more than are wanted come from each face's search by cosine, before their likeness puts them in order.
constexpr size_t kSpareCandidates = 20;

}  // namespace

Enrolled::Enrolled(const Pack& pack, const Roster& roster, SearchMode mode, Cohort footage)
    : roster_(roster), mode_(mode), likeness_(pack, roster), footage_(std::move(footage)), people_(likeness_, roster) {
  const size_t chances = std::max(likeness_.thresholds().chances_in(roster), roster.people());
  if (roster.people() >= kPeopleForRunnersUp) most_crowding_ = likeness_.bar(chances) - likeness_.bar(1);
  for (size_t rank = 1; most_crowding_ > 0 && rank <= kRunnersUp; ++rank) {
    const double share = (static_cast<double>(rank) + 0.5) / static_cast<double>(chances);
    usual_runner_up_ += likeness_.for_cosine(likeness_.thresholds().reached_by(share)) / kRunnersUp;
  }
}

std::vector<Neighbour> Enrolled::search(std::span<const float> embeddings, size_t k) const {
  return search(embeddings, k, likeness_.cosine_for(0));
}

std::vector<Neighbour> Enrolled::search_sums(std::span<const float> sums, size_t k) const {
  return search(sums, k, likeness_.whitened_zero());
}

std::vector<Neighbour> Enrolled::search(std::span<const float> vectors, size_t k, float zero) const {
  const size_t rows = vectors.size() / roster_.index().dim(), places = k + (most_crowding_ > 0 ? kRunnersUp : 0);
  std::vector<int64_t> ids(rows * places);
  std::vector<float> scores(ids.size());
  roster_.index().search(vectors, scores, ids, {mode_});
  std::vector<Neighbour> found(rows * k, {kNobody});
  for (size_t i = 0; i < found.size(); ++i) {
    const size_t place = i / k * places + i % k;
    if (ids[place] != Index::kNoId) found[i] = {{ids[place], scores[place]}};
    if (places == k || ids[place + kRunnersUp] == Index::kNoId) continue;
    const std::span next = std::span(scores).subspan(place + 1, kRunnersUp);
    const float level = (std::accumulate(next.begin(), next.end(), 0.0F) / kRunnersUp - zero) / (1 - zero);
    const float crowding = kCrowdingWeight * (level - usual_runner_up_) - kRefundedShare * most_crowding_;
    found[i].crowding = std::clamp(crowding, -most_crowding_, most_crowding_);
  }
  return found;
}

Nearest Enrolled::rate(const Neighbour& neighbour, std::span<const float> unit, float clarity) const {
  if (neighbour.id == Index::kNoId) return kNobody;
  Nearest nearest{neighbour, likeness_.for_cosine(neighbour.score)};
  if (nearest.likeness < 0) return nearest;  // No whitening makes a name of that.
  FaceSet face = likeness_.face(unit, clarity);
  apply_cohorts(face);
  nearest.likeness = -1;
  for (const auto templates = templates_of(neighbour.id); const FaceSet& known : *templates)
    nearest.likeness = std::max(nearest.likeness, likeness_(face, known) - neighbour.crowding);
  return nearest;
}

Nearest Enrolled::nearest(std::span<const float> unit, float clarity, std::span<const int64_t> excluded) const {
  for (const Neighbour& match : search(unit, excluded.size() + 1)) {
    if (std::ranges::count(excluded, match.id) == 0) return rate(match, unit, clarity);
  }
  return kNobody;
}

std::vector<int64_t> Enrolled::likeliest(std::span<const ClearFace> faces, size_t count,
                                         const std::function<bool(int64_t)>& is_wanted) const {
  std::set<int64_t> candidates;
  FaceSet all;
  for (const auto& [vector, clarity] : faces) {
    all.add(likeness_.face(vector, clarity));
    for (const Neighbour& near : search(vector, std::min(count, roster_.size()) + kSpareCandidates))
      candidates.insert(near.id);
  }
  std::set<std::pair<float, int64_t>, std::greater<>> ranking;
  for (const int64_t person : candidates) {
    FaceSet templates;
    for (const auto own = templates_of(person); const FaceSet& face : *own) templates.add(face);
    if (!templates.empty() && is_wanted(person)) ranking.emplace(likeness_(all, templates), person);
  }
  std::vector<int64_t> people;
  for (const auto& [likeness, person] : ranking) {
    if (people.size() < count) people.push_back(person);
  }
  return people;
}

void Enrolled::apply_cohorts(FaceSet& faces) const {
  faces.level_sum = faces.count * std::max(footage_.level_of(faces), people_.level_of(faces));
}

std::shared_ptr<const std::vector<FaceSet>> Enrolled::templates_of(int64_t person) const {
  const std::lock_guard lock(mutex_);
  if (const auto known = templates_.find(person); known != templates_.end()) return known->second;
  auto faces = std::make_shared<std::vector<FaceSet>>();
  for (const std::vector<float>& unit : roster_.templates_of(person))
    apply_cohorts(faces->emplace_back(likeness_.face(unit)));
  if (templates_.size() == kMostKeptPeople) templates_.clear();
  return templates_[person] = std::move(faces);
}

}  // namespace l1face
