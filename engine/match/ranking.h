// The best distinct ids of one query so far.
#pragma once

#include <l1face/index.h>

#include <algorithm>
#include <limits>

namespace l1face::match {

/// Ties go to the lower id, so that results do not depend on the order of the faces.
inline constexpr auto is_ahead = [](Match a, Match b) {
  return a.score > b.score || (a.score == b.score && a.id < b.id);
};

/// A few places are kept in order, in the caller's own arrays. For more, offers gather in a pool, which is cut back to
/// the best whenever it has doubled: a constant cost an offer.
class Ranking {
 public:
  static constexpr size_t kMostOrdered = 32;

  Ranking() = default;
  /// Takes k places, and only scores of at least `min_score`. `pool` is needed beyond kMostOrdered.
  Ranking(float* scores, int64_t* ids, size_t k, float min_score, std::vector<Match>* pool)
      : scores_(scores), ids_(ids), pool_(k > kMostOrdered ? pool : nullptr), k_(k) {
    restart(min_score);
  }
  /// Has no limit, and leaves its result in `all`.
  Ranking(std::vector<Match>& all, float min_score) : Ranking(nullptr, nullptr, SIZE_MAX / 2, min_score, &all) {}

  /// No lower score can enter.
  float floor() const { return floor_; }
  bool has_floor() const { return floor_ > std::numeric_limits<float>::lowest(); }
  size_t places() const { return k_; }

  void restart(float min_score) {
    if (pool_ != nullptr) pool_->clear();
    count_ = 0;
    floor_ = min_score;
  }

  void offer(Match match) {
    if (match.score < floor_) return;
    if (pool_ == nullptr) return insert(match);
    pool_->push_back(match);
    if (pool_->size() == 2 * k_) cut_pool();
  }

  /// Writes the result, and returns whether it fills every place.
  bool finish();

 private:
  void insert(Match match);
  void cut_pool();

  // No initialisers: a search keeps an array of these on its stack, and fills only those that it needs.
  float* scores_;
  int64_t* ids_;
  std::vector<Match>* pool_;
  size_t k_;
  size_t count_;
  float floor_;
};

}  // namespace l1face::match
