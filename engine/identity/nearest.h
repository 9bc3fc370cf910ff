// Who in the gallery is nearest to a face, and how much that says. Some faces score high with everyone: masked ones,
// profiles, and for some embedders whole kinds of people. Their runners-up give them away, so the cosine that a face
// needs for a name moves with those.
#pragma once

#include <functional>

#include "engine/identity/thresholds.h"

namespace l1face {

struct Nearest : Match {
  /// The mean of the runners-up's scores, after Fisher's transform. 0 in a gallery too small to have enough.
  float cohort = 0;
};

inline constexpr Nearest kNobody{{Index::kNoId, 0}};

/// The `k` nearest people for each row of `vectors`, and the runners-up behind them.
class Rankings {
 public:
  Rankings(const Roster& roster, std::span<const float> vectors, size_t k, SearchMode mode);

  size_t size() const { return ids_.size() / places_; }
  /// Requires: rank < k. Where there are too few people, it is kNobody.
  Nearest nearest(size_t row, size_t rank = 0) const;

 private:
  size_t runners_up_;
  size_t places_;  ///< For each row.
  std::vector<int64_t> ids_;
  std::vector<float> scores_;
};

/// The nearest whom `is_excluded` lets through. It excludes at most `most_excluded`.
Nearest nearest_person(const Roster& roster, std::span<const float> vector, SearchMode mode, size_t most_excluded,
                       const std::function<bool(const Match&)>& is_excluded);

/// The cosine that a face needs for a name.
class NameThreshold {
 public:
  /// The same for every face.
  explicit NameThreshold(float cosine) : usual_(cosine), lowest_(cosine), highest_(cosine) {}
  /// It moves only if `options` give a false-alarm share, and no cosine.
  NameThreshold(const Pack& pack, const Roster& roster, const NamingOptions& options);

  /// What a plain cosine would have to reach for that share.
  float usual() const { return usual_; }
  /// With `is_pooled`, it is a little higher: the noise of a track's looks cancels, so strangers score more than in a
  /// photo.
  float for_face(const Nearest& nearest, bool is_pooled = false) const;
  /// Lets `cosine` do for any face too.
  void lower_to(float cosine) { ceiling_ = cosine; }

 private:
  float usual_;
  float lowest_;
  float highest_;
  float ceiling_ = 1;
  float pool_margin_ = 0;
  float lead_ = 0;    ///< What a score needs over the cohort, after Fisher's transform.
  float weight_ = 0;  ///< How far that counts against the usual cosine, from 0 to 1.
};

}  // namespace l1face
