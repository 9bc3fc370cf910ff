#include "engine/identity/nearest.h"

#include <algorithm>
#include <cmath>

namespace l1face {
namespace {

/// Fewer runners-up are a noisy sign of how a face scores, and more say less about those who are nearest to it.
constexpr size_t kMostRunnersUp = 10;
constexpr size_t kFewestRunnersUp = 5;
constexpr size_t kPeopleARunnerUp = 4;
/// However far behind the cohort is, a face must reach the threshold for this many times the false-alarm share, since
/// the cohort may be of other kinds of people than the nearest.
constexpr float kMostRelief = 20;
/// No cohort raises the threshold by more than this share of the way to 1: it may be one person under many names.
constexpr float kMostRaise = 0.45F;
/// With so many people, the cohort has half of the weight, and the plain cosine the rest. In a small gallery, the
/// runners-up are far from the face and say little about it.
constexpr float kPeopleForHalfWeight = 150;
constexpr float kMostWeight = 0.9F;
/// Whatever its weight, a face needs this share of the lead. That holds a gallery of masked faces to its false alarms.
constexpr float kLeastLeadShare = 0.75F;
/// Leads have a heavier tail than normal scores would give, since some people do look alike. Measured on LFW.
constexpr double kLeadTail = 1.2;
/// Enrolled twins must not make the lead that is needed more than this many times what the calibration implies.
constexpr float kMostLeadGrowth = 1.1F;
/// In shares of the way to 1. Higher names fewer strangers in videos, and fewer friends.
constexpr float kPoolMargin = 0.025F;

float fisher(float cosine) { return std::atanh(std::clamp(cosine, -0.9999F, 0.9999F)); }

size_t runners_up_in(const Roster& roster) {
  const size_t count = std::min(roster.people() / kPeopleARunnerUp, kMostRunnersUp);
  return count >= kFewestRunnersUp ? count : 0;
}

/// The middle lead of a stranger's nearest person over the cohort, with enrolled people standing in for strangers.
float usual_lead(const Roster& roster, SearchMode mode) {
  std::vector<float> vectors;
  for (const auto& [id, vector] : roster.sample()) vectors.insert(vectors.end(), vector.begin(), vector.end());
  const Rankings found(roster, vectors, 2, mode);
  std::vector<float> leads(found.size());
  for (size_t row = 0; row < leads.size(); ++row) {
    const Nearest other = found.nearest(row, 1);  // The first is their own.
    leads[row] = fisher(other.score) - other.cohort;
  }
  std::ranges::sort(leads);
  return leads.at(leads.size() / 2);
}

}  // namespace

Rankings::Rankings(const Roster& roster, std::span<const float> vectors, size_t k, SearchMode mode)
    : runners_up_(runners_up_in(roster)),
      places_(k + runners_up_),
      ids_(vectors.size() / roster.index().dim() * places_),
      scores_(ids_.size()) {
  roster.index().search(vectors, scores_, ids_, {mode});
}

Nearest Rankings::nearest(size_t row, size_t rank) const {
  const size_t first = row * places_ + rank;
  if (ids_[first] == Index::kNoId) return kNobody;
  Nearest nearest{{ids_[first], scores_[first]}};
  float score = nearest.score;  // A place that the search left empty counts as the one before it.
  for (size_t i = first + 1; i <= first + runners_up_; ++i) {
    if (ids_[i] != Index::kNoId) score = scores_[i];
    nearest.cohort += fisher(score) / static_cast<float>(runners_up_);
  }
  return nearest;
}

Nearest nearest_person(const Roster& roster, std::span<const float> vector, SearchMode mode, size_t most_excluded,
                       const std::function<bool(const Match&)>& is_excluded) {
  const Rankings found(roster, vector, most_excluded + 1, mode);
  for (size_t rank = 0; rank <= most_excluded; ++rank) {
    if (const Nearest nearest = found.nearest(0, rank); nearest.id == Index::kNoId || !is_excluded(nearest))
      return nearest;
  }
  return kNobody;
}

NameThreshold::NameThreshold(const Pack& pack, const Roster& roster, const NamingOptions& options)
    : NameThreshold(naming_threshold(pack, roster, options)) {
  if (options.threshold) return;
  pool_margin_ = kPoolMargin;
  const size_t runners_up = runners_up_in(roster);
  if (runners_up == 0) return;
  const Thresholds thresholds(pack, roster);
  const auto chances = static_cast<double>(thresholds.chances_in(roster));
  // Where the runners-up and the best of a stranger's scores lie, as the shares of all scores that are higher.
  double normal_cohort = 0;
  float calibrated_cohort = 0;
  for (size_t rank = 2; rank < 2 + runners_up; ++rank) {
    const double share = (static_cast<double>(rank) - 1.0 / 3) / chances;
    normal_cohort += deviations_for(share) / static_cast<double>(runners_up);
    calibrated_cohort += fisher(thresholds.reached_by(share)) / static_cast<float>(runners_up);
  }
  const auto normal_lead = [&](double share) { return deviations_for(-std::log1p(-share) / chances) - normal_cohort; };
  lead_ = std::min(static_cast<float>(kLeadTail * normal_lead(options.false_alarm) / normal_lead(0.5)) *
                       usual_lead(roster, options.search_mode),
                   kMostLeadGrowth * (fisher(usual_) - calibrated_cohort));
  weight_ = std::min(static_cast<float>(roster.people()) / (static_cast<float>(roster.people()) + kPeopleForHalfWeight),
                     kMostWeight);
  lowest_ = std::min(thresholds.for_roster(roster, std::min(kMostRelief * options.false_alarm, 0.5F)), usual_);
  highest_ = std::lerp(usual_, 1.0F, kMostRaise);
}

float NameThreshold::for_face(const Nearest& nearest, bool is_pooled) const {
  const float needed =
      std::max(std::lerp(fisher(usual_), nearest.cohort + lead_, weight_), nearest.cohort + kLeastLeadShare * lead_);
  return std::min(std::lerp(std::clamp(std::tanh(needed), lowest_, highest_), 1.0F, is_pooled ? pool_margin_ : 0),
                  ceiling_);
}

}  // namespace l1face
