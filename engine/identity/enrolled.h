// The people of a roster, as faces are held against them. Any number of threads may share one. It has to be made again
// when the roster has grown.
#pragma once

#include "engine/identity/likeness.h"

namespace l1face {

/// A person, the cosine to their nearest template, and the best likeness to any.
struct Nearest : Match {
  float likeness = -1;
};

inline constexpr Nearest kNobody{{Index::kNoId, 0}};

class Enrolled {
 public:
  /// `roster` must outlive this. Levels come from its own people and from `footage`, whichever are higher.
  Enrolled(const Pack& pack, const Roster& roster, SearchMode mode, Cohort footage = {});

  const Likeness& likeness() const { return likeness_; }
  const Roster& roster() const { return roster_; }
  SearchMode mode() const { return mode_; }

  /// The `k` nearest people for each row. Where there are too few, the id is Index::kNoId.
  std::vector<Match> search(std::span<const float> vectors, size_t k) const;
  /// Adds the likeness to what search() has found for that embedding.
  Nearest rate(const Match& match, std::span<const float> unit, float clarity) const;
  /// The nearest whom `is_excluded` lets through. It excludes at most `most_excluded`.
  Nearest nearest(std::span<const float> unit, float clarity, size_t most_excluded = 0,
                  const std::function<bool(const Match&)>& is_excluded = {}) const;

  /// Sets their level.
  void apply_cohorts(FaceSet& faces) const;
  /// Each with its level.
  std::shared_ptr<const std::vector<FaceSet>> templates_of(int64_t person) const;

 private:
  const Roster& roster_;
  SearchMode mode_;
  Likeness likeness_;
  Cohort footage_;
  Cohort people_;
  mutable std::mutex mutex_;
  mutable std::unordered_map<int64_t, std::shared_ptr<const std::vector<FaceSet>>> templates_;
};

}  // namespace l1face
