#include "engine/match/ranking.h"

#include <cmath>
#include <numeric>

#include "engine/match/id_set.h"

namespace l1face::match {
namespace {

/// Sorts the best first. It deals them into as many buckets by score, so that few are ever compared: a comparison of
/// scores is mispredicted every other time.
void sort_matches(std::vector<Match>& matches) {
  if (matches.empty()) return;
  float lowest = INFINITY;
  float highest = -INFINITY;
  for (const Match match : matches) {
    lowest = std::min(lowest, match.score);
    highest = std::max(highest, match.score);
  }
  const size_t buckets = 4 * matches.size();
  const double density = static_cast<double>(buckets - 1) / std::max(highest - lowest, 1e-9F);
  const auto bucket_of = [&](Match match) { return static_cast<ptrdiff_t>((highest - match.score) * density); };
  std::vector<uint32_t> starts(buckets + 1);
  for (const Match match : matches) ++starts[bucket_of(match)];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (const Match match : std::vector(matches)) matches[--starts[bucket_of(match)]] = match;
  for (auto first = matches.begin(); (first = std::is_sorted_until(first, matches.end(), is_ahead)) != matches.end();) {
    const ptrdiff_t bucket = bucket_of(*first);
    first = matches.begin() + starts[bucket + 1] - 1;
    std::sort(matches.begin() + starts[bucket], first + 1, is_ahead);
  }
}

/// Leaves each id once, with its best score.
void merge_repeats(std::vector<Match>& matches) {
  constexpr uint32_t kFree = UINT32_MAX;
  std::vector places(std::bit_ceil(4 * matches.size() + 2), kFree);
  uint32_t count = 0;
  for (const Match match : matches) {
    size_t slot = slot_of(match.id, places.size());
    while (places[slot] != kFree && matches[places[slot]].id != match.id) slot = (slot + 1) & (places.size() - 1);
    if (places[slot] == kFree) matches[places[slot] = count++] = match;
    matches[places[slot]].score = std::max(matches[places[slot]].score, match.score);
  }
  matches.resize(count);
}

}  // namespace

void Ranking::insert(Match match) {
  const auto holder = [&](size_t place) { return Match{ids_[place], scores_[place]}; };
  size_t place = std::find(ids_, ids_ + count_, match.id) - ids_;
  if (place == k_) --place;
  if (place == count_) {
    ++count_;
  } else if (!is_ahead(match, holder(place))) {
    return;
  }
  for (; place > 0 && is_ahead(match, holder(place - 1)); --place) {
    scores_[place] = scores_[place - 1];
    ids_[place] = ids_[place - 1];
  }
  scores_[place] = match.score;
  ids_[place] = match.id;
  if (count_ == k_) floor_ = scores_[k_ - 1];
}

void Ranking::cut_pool() {
  merge_repeats(*pool_);
  sort_matches(*pool_);
  if (pool_->size() < k_) return;
  pool_->resize(k_);
  floor_ = pool_->back().score;
}

bool Ranking::finish() {
  if (pool_ != nullptr) {
    cut_pool();
    count_ = pool_->size();
    if (scores_ == nullptr) return false;
    std::ranges::transform(*pool_, scores_, &Match::score);
    std::ranges::transform(*pool_, ids_, &Match::id);
  }
  std::fill(scores_ + count_, scores_ + k_, -INFINITY);
  std::fill(ids_ + count_, ids_ + k_, Index::kNoId);
  return count_ == k_;
}

}  // namespace l1face::match
