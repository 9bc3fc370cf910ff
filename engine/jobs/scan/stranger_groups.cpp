#include "engine/jobs/scan/stranger_groups.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace l1face {
namespace {

constexpr int64_t kFirstNew = int64_t{1} << 48;
/// Newcomers go through the leaders together, which reads them once for many.
constexpr size_t kBatch = 256;
/// Faces from one archive are more alike than strangers' photos, so even a few groups get the threshold of this many.
constexpr size_t kLeastGroups = 4096;
constexpr size_t kFastSearchFrom = 50'000;

}  // namespace

/// The groups that one batch starts. Later newcomers of the batch may join them.
struct StrangerGroups::Recent {
  Index index;
  std::vector<int64_t> groups;
  std::vector<float> leaders;
};

StrangerGroups::StrangerGroups(ScanIndex& index, Thresholds thresholds, size_t dim)
    : index_(index), thresholds_(std::move(thresholds)), leaders_(dim) {}

void StrangerGroups::add(Newcomer newcomer) {
  waiting_.push_back(std::move(newcomer));
  if (waiting_.size() == kBatch) place_waiting();
}

void StrangerGroups::place_waiting() {
  if (waiting_.empty()) return;
  if (!std::exchange(loaded_, true)) {
    index_.for_each_leader([&](int64_t group, std::span<const float> vector) { leaders_.add({&group, 1}, vector); });
  }
  std::vector<float> queries;
  for (const Newcomer& newcomer : waiting_)
    queries.insert(queries.end(), newcomer.vector.begin(), newcomer.vector.end());
  std::vector<float> scores(queries.size() / leaders_.dim());
  std::vector<int64_t> groups(scores.size());
  const float threshold =
      thresholds_.for_templates(std::max(leaders_.size(), kLeastGroups), Thresholds::kDefaultFalseAlarm);
  leaders_.search(
      queries, scores, groups,
      {.mode = leaders_.size() < kFastSearchFrom ? SearchMode::exact : SearchMode::fast, .min_score = threshold});

  Recent recent{Index(leaders_.dim())};
  size_t row = 0;
  for (const Newcomer& newcomer : waiting_) {
    Match best{Index::kNoId};
    if (!newcomer.vector.empty()) {
      recent.index.search(newcomer.vector, {&best.score, 1}, {&best.id, 1}, {.min_score = threshold});
      if (scores[row] >= best.score) best = {groups[row], scores[row]};
      ++row;
    }
    place(newcomer, newcomer.group != 0 ? newcomer.group : best.id, recent);
  }
  leaders_.add(recent.groups, recent.leaders);
  waiting_.clear();
}

void StrangerGroups::place(const Newcomer& newcomer, int64_t group, Recent& recent) {
  const auto seen = last_seen_.find(group);
  const bool is_elsewhere = newcomer.group == 0 && seen != last_seen_.end() && seen->second.file == newcomer.file &&
                            (seen->second.until > newcomer.extent.from || newcomer.extent.to == 0);
  const bool starts_group = group == Index::kNoId || is_elsewhere;
  const bool leads = starts_group && !newcomer.vector.empty();
  if (starts_group) {
    group = kFirstNew + std::ssize(new_seconds_);
    new_seconds_.push_back(0);
  }
  if (leads) {
    recent.index.add({&group, 1}, newcomer.vector);
    recent.groups.push_back(group);
    recent.leaders.insert(recent.leaders.end(), newcomer.vector.begin(), newcomer.vector.end());
  }
  if (group >= kFirstNew) new_seconds_[group - kFirstNew] += newcomer.seconds;
  last_seen_[group] = {newcomer.file, newcomer.extent.to};
  for (const int64_t track : newcomer.tracks)
    placed_.push_back({track, group, leads && track == newcomer.tracks.front()});
}

std::unordered_map<int64_t, int64_t> StrangerGroups::finish() {
  place_waiting();
  std::unordered_map<int64_t, int64_t> number_of_track;
  if (placed_.empty()) return number_of_track;
  std::vector<size_t> order(new_seconds_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t group) { return std::pair(-new_seconds_[group], group); });
  std::vector<int64_t> numbers(order.size());
  int64_t next = index_.take_stranger_numbers(std::ssize(order));
  for (const size_t group : order) numbers[group] = next++;
  for (const auto [track, group, leads] : placed_) {
    index_.set_stranger(track, number_of_track[track] = group >= kFirstNew ? numbers[group - kFirstNew] : group, leads);
  }
  return number_of_track;
}

}  // namespace l1face
