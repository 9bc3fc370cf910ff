#include "engine/identity/grouping.h"

#include <algorithm>
#include <numeric>

#include "engine/identity/thresholds.h"

namespace l1face {
namespace {

/// Clusters go through the leaders together, which reads them once for many.
constexpr size_t kClustersABatch = 256;
/// With more leaders, an exact search would take minutes, and a missed match only splits a group.
constexpr size_t kFastSearchFrom = 50'000;

}  // namespace

/// The groups that one batch starts. Later clusters of the batch may join them.
struct Grouping::Recent {
  Index index;
  std::vector<int64_t> groups;
  std::vector<float> leaders;
};

Grouping::Grouping(const Pack& pack, size_t dim, int64_t last_number)
    : pack_(pack), first_new_(last_number + 1), leaders_(dim) {}

void Grouping::add(UngroupedCluster cluster) {
  waiting_.push_back(std::move(cluster));
  if (waiting_.size() == kClustersABatch) place_waiting();
}

void Grouping::place_waiting() {
  std::vector<float> queries;
  for (const UngroupedCluster& cluster : waiting_)
    queries.insert(queries.end(), cluster.vector.begin(), cluster.vector.end());
  std::vector<float> scores(queries.size() / leaders_.dim());
  std::vector<int64_t> groups(scores.size());
  const float threshold = same_face_threshold(pack_, leaders_.size());
  leaders_.search(
      queries, scores, groups,
      {.mode = leaders_.size() < kFastSearchFrom ? SearchMode::exact : SearchMode::fast, .min_score = threshold});

  Recent recent{Index(leaders_.dim())};
  size_t row = 0;
  for (const UngroupedCluster& cluster : waiting_) {
    Match best{Index::kNoId};
    if (!cluster.vector.empty()) {
      recent.index.search(cluster.vector, {&best.score, 1}, {&best.id, 1}, {.min_score = threshold});
      if (scores[row] >= best.score) best = {groups[row], scores[row]};
      ++row;
    }
    place(cluster, cluster.group != 0 ? cluster.group : best.id, recent);
  }
  leaders_.add(recent.groups, recent.leaders);
  waiting_.clear();
}

void Grouping::place(const UngroupedCluster& cluster, int64_t group, Recent& recent) {
  const auto seen = last_seen_.find(group);
  const bool is_elsewhere = cluster.group == 0 && seen != last_seen_.end() && seen->second.file == cluster.file &&
                            (seen->second.until > cluster.extent.from || cluster.extent.to == 0);
  const bool starts_group = group == Index::kNoId || is_elsewhere;
  const bool leads = starts_group && !cluster.vector.empty();
  if (starts_group) {
    group = first_new_ + std::ssize(new_seconds_);
    new_seconds_.push_back(0);
  }
  if (leads) {
    recent.index.add({&group, 1}, cluster.vector);
    recent.groups.push_back(group);
    recent.leaders.insert(recent.leaders.end(), cluster.vector.begin(), cluster.vector.end());
  }
  if (group >= first_new_) new_seconds_.at(group - first_new_) += cluster.unnamed_seconds;
  last_seen_[group] = {cluster.file, cluster.extent.to};
  for (const int64_t track : cluster.tracks)
    placed_.push_back({track, group, leads && track == cluster.tracks.front()});
}

std::vector<GroupedTrack> Grouping::finish() {
  place_waiting();
  std::vector<size_t> order(new_seconds_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t group) { return std::pair(-new_seconds_[group], group); });
  std::vector<int64_t> numbers(order.size());
  for (int64_t next = first_new_; const size_t group : order) numbers[group] = next++;
  for (GroupedTrack& track : placed_) {
    if (track.group >= first_new_) track.group = numbers[track.group - first_new_];
  }
  return std::move(placed_);
}

}  // namespace l1face
