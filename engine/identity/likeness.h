// The one score for "the same person?", between two faces or two sets of them. Whatever the pack, 0 is what 1 in 100
// pairs of strangers reach, and 1 is the same picture. docs/recognition.md explains its terms.
//
//   const Likeness likeness(pack);
//   const bool is_same = likeness(likeness.face(a), likeness.face(b)) >= likeness.bar(1);
//
// Any number of threads may share a Likeness or a Cohort.
#pragma once

#include <cmath>
#include <functional>

#include "engine/identity/face_set.h"
#include "engine/identity/thresholds.h"

namespace l1face {

/// From so far above its bar, a match needs no second opinion, and holds even between two faces of one frame. Lower
/// lets a lookalike share a name with its owner, and higher leaves a mirror image or a poster unnamed.
inline constexpr float kBeyondDoubt = 0.25F;
/// Down to so far below its bar, a match is worth offering to the user: in a family album, half of those are right.
inline constexpr float kWorthOffering = 0.1F;

/// Turns an embedding of the whitening's dimension into another unit vector.
void whiten(const Whitening& whitening, std::span<float> vector);

class Likeness {
 public:
  /// The roster serves to estimate a calibration, if the pack has none. It keeps neither argument.
  explicit Likeness(const Pack& pack, const Roster& roster = Roster(Index::kMinDim));

  FaceSet face(std::span<const float> unit, float clarity = 1, float quality = 1) const;

  /// Requires that neither is empty.
  float operator()(const FaceSet& a, const FaceSet& b) const;
  /// Its main term: the mean over all pairs of their faces, less their level.
  float linkage(const FaceSet& a, const FaceSet& b) const;

  /// What the share `false_alarm` of faces reach with one of so many others who are not them.
  float by_chance(size_t among, float false_alarm) const {
    return for_cosine(thresholds_.for_templates(among, false_alarm));
  }
  /// What a name needs. It allows for relatives and peers too.
  float bar(size_t among, float false_alarm = kDefaultFalseAlarm) const;
  /// What two sets of the footage need to be one group, if their mean qualities lie so far apart.
  float group_bar(float quality_gap = 0) const;
  float group_bar(const FaceSet& a, const FaceSet& b) const { return group_bar(std::abs(a.quality() - b.quality())); }

  /// The cosine between the embeddings of two ordinary, clear faces with this likeness, and the other way round.
  float cosine_for(float likeness) const;
  float for_cosine(float cosine) const;
  /// Two sets whose sums have a lower cosine do not reach this likeness.
  float least_cosine_of_sums(float likeness) const;

  /// The cosine between whitened faces that counts as 0.
  float whitened_zero() const { return zero_; }

  const Thresholds& thresholds() const { return thresholds_; }
  /// Equal for two that score alike.
  uint64_t digest() const;

 private:
  friend class Cohort;
  float scaled(float whitened_cosine) const { return (whitened_cosine - zero_) / (1 - zero_); }

  Thresholds thresholds_;
  std::shared_ptr<const Whitening> whitening_;  ///< May be null.
  float zero_;
  float group_bar_;
};

/// Faces of different people, which show who attracts everyone: babies, masked faces, or all those of one old camera.
/// A face's level is how much more it is like them than strangers usually are, and two faces lose what both have.
class Cohort {
 public:
  /// Gives every face the level 0.
  Cohort() = default;
  /// Picks from `count` sets of the footage. Of those that may be one person, it takes only the first, so nobody's own
  /// faces count against them.
  Cohort(const Likeness& likeness, size_t count, const std::function<const FaceSet&(size_t)>& set_at);
  /// Of a roster's first people.
  Cohort(const Likeness& likeness, const Roster& roster);

  float level_of(const FaceSet& faces) const;
  void apply(FaceSet& faces) const { faces.level_sum = faces.count * level_of(faces); }

 private:
  struct Draw {
    std::shared_ptr<const Index> members;  ///< Null if there are too few.
    size_t first_rank = 0;
    size_t ranks = 0;
    float usual_cosine = 0;  ///< At those ranks.
  };

  void adopt(Index members, const Likeness& likeness);

  std::vector<Draw> draws_;
  float scale_ = 0;
  bool is_of_known_people_ = false;
};

}  // namespace l1face
