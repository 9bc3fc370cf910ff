// The best distinct ids of one query so far, kept in order in the caller's own result arrays.
#pragma once

#include <l1face/index.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace l1face::match {

class Ranking {
 public:
  Ranking() = default;
  /// Takes k places, and from now on only scores of at least `min_score`.
  Ranking(float* scores, int64_t* ids, size_t k, float min_score)
      : scores_(scores),
        ids_(ids),
        all_(nullptr),
        k_(k),
        count_(0),
        floor_(std::max(min_score, std::numeric_limits<float>::lowest())) {
    std::fill_n(scores, k, -INFINITY);
    std::fill_n(ids, k, Index::kNoId);
  }

  /// Appends every score of at least `min_score` to `all`, in no order and with repeated ids.
  Ranking(std::vector<Match>& all, float min_score) : Ranking(nullptr, nullptr, 0, min_score) { all_ = &all; }

  /// No lower score can enter. It is never minus infinity, which marks a vacant place in a block.
  float floor() const { return floor_; }
  bool has_floor() const { return floor_ > std::numeric_limits<float>::lowest(); }
  size_t places() const { return k_; }

  void offer(float score, int64_t id) {
    if (score < floor_) return;
    if (all_ != nullptr) return all_->push_back({id, score});
    size_t place = std::find(ids_, ids_ + count_, id) - ids_;
    if (place == k_) --place;
    if (place == count_) {
      ++count_;
    } else if (!ahead(score, id, place)) {
      return;
    }
    for (; place > 0 && ahead(score, id, place - 1); --place) {
      scores_[place] = scores_[place - 1];
      ids_[place] = ids_[place - 1];
    }
    scores_[place] = score;
    ids_[place] = id;
    if (count_ == k_) floor_ = scores_[k_ - 1];
  }

 private:
  /// Ties go to the lower id, so that results do not depend on the order of the faces.
  bool ahead(float score, int64_t id, size_t place) const {
    return score > scores_[place] || (score == scores_[place] && id < ids_[place]);
  }

  // No initialisers: a search keeps an array of these on its stack, and fills only those that it needs.
  float* scores_;
  int64_t* ids_;
  std::vector<Match>* all_;
  size_t k_;
  size_t count_;
  float floor_;
};

}  // namespace l1face::match
