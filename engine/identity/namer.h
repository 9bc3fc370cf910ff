// Who gets a name: the same for stored scans, cameras, histories and stills.
//
//   Subject face{namer.by_itself(enrolled.nearest(vector, clarity), clarity)};
//   namer.name({&face, 1});
//
// Any number of threads may share a Namer.
#pragma once

#include <algorithm>
#include <limits>

#include "engine/identity/enrolled.h"

namespace l1face {

struct Verdict {
  int64_t person = Index::kNoId;  ///< Nobody unless the match is at least worth offering.
  /// How far the likeness lies above what a name needs. Infinite if the user has said it.
  float margin = -std::numeric_limits<float>::infinity();

  static Verdict confirmed(int64_t person) { return {person, std::numeric_limits<float>::infinity()}; }

  Verdict as_offer() const { return {person, std::min(margin, -1e-6F)}; }

  /// Each gives Index::kNoId unless the match is sure, or doubtful.
  int64_t sure() const { return margin >= 0 ? person : Index::kNoId; }
  int64_t maybe() const { return margin < 0 ? person : Index::kNoId; }
};

/// A face, a track, or a group of them, which takes a name as a whole.
struct Subject {
  Verdict verdict{};               ///< What is known of it by itself, and afterwards among the others.
  FaceSet faces{};                 ///< If there are any, it is matched by them too, and can pass its name on.
  std::vector<int64_t> is_not{};   ///< Whom the user has ruled out.
  std::vector<int64_t> wary_of{};  ///< Who is only offered, unless the match is beyond doubt.
};

/// What else is known of the subjects, by their places.
struct Company {
  /// Empty: all are in one frame.
  std::function<std::vector<InView>(size_t)> in_view{};
  /// Whether the user has said that they are two people. May be empty.
  std::function<bool(size_t, size_t)> are_apart{};
  /// Faces that the user has confirmed, which count as those people's templates.
  std::vector<std::pair<int64_t, FaceSet>> taught{};
};

class Namer {
 public:
  /// `roster` must outlive the namer. `footage` is the cohort of the archive or the history, if there is one.
  Namer(const Pack& pack, const Roster& roster, const NamingOptions& options, Cohort footage = {});

  const Enrolled& enrolled() const { return *enrolled_; }
  /// Whether the options give a cosine, so that nothing but a face's own score counts.
  bool goes_by_cosine() const { return cosine_.has_value(); }
  /// The cosine that an ordinary, clear face needs.
  float usual_cosine() const;
  /// The same for a match with this score and verdict.
  float cosine_needed(float score, const Verdict& verdict) const;
  /// Lets a cosine do for any face too.
  void lower_to(float cosine) { ceiling_ = cosine; }

  Verdict by_itself(const Nearest& nearest, float clarity) const;
  /// Judges each among all the others. Nobody is in two places at once. A template names the group that it fits best,
  /// and another one only if that fits the first.
  void name(std::span<Subject> subjects, const Company& company = {}) const;

 private:
  class Round;
  Verdict verdict_on(int64_t person, float likeness) const {
    return {likeness >= floor_ ? person : Index::kNoId, likeness - bar_};
  }

  std::shared_ptr<const Enrolled> enrolled_;
  std::optional<float> cosine_;
  float bar_;
  float floor_;                  ///< The least likeness that is worth offering.
  float allowance_for_kin_ = 0;  ///< The part of the bar that is not for strangers.
  float ceiling_ = 1;
};

/// Namer::usual_cosine(), for those who need nothing else of one.
float naming_threshold(const Likeness& likeness, const Roster& roster, float false_alarm = kDefaultFalseAlarm);

}  // namespace l1face
