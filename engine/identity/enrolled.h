// The people of a roster, as faces are held against them. Any number of threads may share one. It has to be made again
// when the roster has grown.
#pragma once

#include "engine/identity/likeness.h"

namespace l1face {

/// A person whom a search has found.
struct Neighbour : Match {
  /// What the likeness loses because the runners-up are near too. It is negative if they are far behind.
  float crowding = 0;
};

/// A person, the cosine to their nearest template, and the best likeness to any.
struct Nearest : Match {
  float likeness = -1;
};

inline constexpr Nearest kNobody{{Index::kNoId, 0}};

/// An embedding, and how clear it is.
using ClearFace = std::pair<std::vector<float>, float>;

class Enrolled {
 public:
  /// `roster` must outlive this. Levels come from its own people and from `footage`, whichever are higher.
  Enrolled(const Pack& pack, const Roster& roster, SearchMode mode, Cohort footage = {});

  const Likeness& likeness() const { return likeness_; }
  const Roster& roster() const { return roster_; }
  SearchMode mode() const { return mode_; }

  /// The `k` nearest people for each row. Where there are too few, the id is Index::kNoId.
  std::vector<Neighbour> search(std::span<const float> embeddings, size_t k) const;
  /// The same for the sums of sets. Those are whitened and the roster is not, so the scores only give the order.
  std::vector<Neighbour> search_sums(std::span<const float> sums, size_t k) const;
  /// Adds the likeness to what search() has found for that embedding.
  Nearest rate(const Neighbour& neighbour, std::span<const float> unit, float clarity) const;
  /// The nearest who is not one of `excluded`.
  Nearest nearest(std::span<const float> unit, float clarity, std::span<const int64_t> excluded = {}) const;
  /// The people who are most like these faces of one person, however little, among those whom `is_wanted` lets through.
  std::vector<int64_t> likeliest(std::span<const ClearFace> faces, size_t count,
                                 const std::function<bool(int64_t)>& is_wanted) const;

  /// Sets their level.
  void apply_cohorts(FaceSet& faces) const;
  /// Each with its level.
  std::shared_ptr<const std::vector<FaceSet>> templates_of(int64_t person) const;

 private:
  /// `zero` is the score that counts as a likeness of 0.
  std::vector<Neighbour> search(std::span<const float> vectors, size_t k, float zero) const;

  const Roster& roster_;
  SearchMode mode_;
  Likeness likeness_;
  Cohort footage_;
  Cohort people_;
  float most_crowding_ = 0;    ///< The part of the bar that the gallery's size adds.
  float usual_runner_up_ = 0;  ///< Their mean likeness, for an ordinary stranger.
  mutable BriefMutex mutex_;
  mutable std::unordered_map<int64_t, std::shared_ptr<const std::vector<FaceSet>>> templates_;
};

}  // namespace l1face
