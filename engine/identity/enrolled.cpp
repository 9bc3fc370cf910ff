#include "engine/identity/enrolled.h"

namespace l1face {
namespace {

/// So many people's whitened templates are kept.
constexpr size_t kMostKeptPeople = 4096;

}  // namespace

Enrolled::Enrolled(const Pack& pack, const Roster& roster, SearchMode mode, Cohort footage)
    : roster_(roster), mode_(mode), likeness_(pack, roster), footage_(std::move(footage)), people_(likeness_, roster) {}

std::vector<Match> Enrolled::search(std::span<const float> vectors, size_t k) const {
  std::vector<int64_t> ids(vectors.size() / roster_.index().dim() * k);
  std::vector<float> scores(ids.size());
  roster_.index().search(vectors, scores, ids, {mode_});
  std::vector<Match> matches(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) matches[i] = {ids[i], ids[i] == Index::kNoId ? 0 : scores[i]};
  return matches;
}

Nearest Enrolled::rate(const Match& match, std::span<const float> unit, float clarity) const {
  if (match.id == Index::kNoId) return kNobody;
  Nearest nearest{match, likeness_.for_cosine(match.score)};
  if (nearest.likeness < 0) return nearest;  // No whitening makes a name of that.
  FaceSet face = likeness_.face(unit, clarity);
  apply_cohorts(face);
  nearest.likeness = -1;
  for (const auto templates = templates_of(match.id); const FaceSet& known : *templates)
    nearest.likeness = std::max(nearest.likeness, likeness_(face, known));
  return nearest;
}

Nearest Enrolled::nearest(std::span<const float> unit, float clarity, size_t most_excluded,
                          const std::function<bool(const Match&)>& is_excluded) const {
  for (const Match& match : search(unit, most_excluded + 1)) {
    if (!is_excluded || !is_excluded(match)) return rate(match, unit, clarity);
  }
  return kNobody;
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
