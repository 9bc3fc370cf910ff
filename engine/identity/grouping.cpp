#include "engine/identity/grouping.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace l1face {
namespace {

/// Within a block, the order of the files does not matter. Its time goes as the square of this.
constexpr size_t kClustersABlock = 8192;
/// More neighbours merge more in the first round, and the later rounds make up for fewer.
constexpr size_t kNeighboursInBlock = 8;
constexpr size_t kNeighbouringGroups = 3;
/// With more groups, an exact search would take minutes, and a missed match only splits a group.
constexpr size_t kFastSearchFrom = 50'000;
/// So many tracks stand for a group in later runs. More give a truer mean, and take longer to read.
constexpr int kExemplarsAGroup = 8;
/// The index gets a group's mean again once the group has grown by this factor.
constexpr float kReindexedGrowth = 1.5F;

// Bars, as the share of faces that reach them with some stranger. Higher mixes more groups, and lower splits more.
constexpr float kLooseFalseAlarm = 0.5F;
constexpr float kStrictFalseAlarm = kDefaultFalseAlarm;
/// Faces from one archive are more alike than strangers' photos, so even a few count as this many.
constexpr size_t kFewestFaces = 3000;

}  // namespace

/// The waiting clusters as its first sets, and the groups that they come near.
class Grouping::Block {
 public:
  explicit Block(Grouping& grouping) : grouping_(grouping), clusters_(grouping.waiting_.size()) {
    for (const UngroupedCluster& cluster : grouping.waiting_) {
      FaceSet set;
      set.add(cluster.vector, cluster.clarity);
      for (const Span& span : cluster.spans) set.in_view.push_back({cluster.file, span});
      sets_.add(std::move(set));
    }
  }

  void cluster() {
    const size_t faces = grouping_.means_.size() + clusters_;
    std::vector<size_t> changed(clusters_);
    std::iota(changed.begin(), changed.end(), 0);
    LinkageBar bar = grouping_.bar_for(faces, 0);
    std::vector<Agglomeration::Pair> pairs = neighbours_of(changed, bar.for_many);
    bar = grouping_.bar_for(faces, recurring_share(pairs, bar));
    while (!(changed = sets_.merge(pairs, bar)).empty()) pairs = neighbours_of(changed, bar.for_many);
  }

  /// Hands the sets to the groups, and returns each cluster's.
  std::vector<size_t> settle() {
    std::unordered_map<size_t, size_t> group_of;
    std::vector<Group>& groups = grouping_.groups_;
    for (const bool has_number : {true, false}) {
      for (size_t i = 0; i < borrowed_.size(); ++i) {
        if ((groups[borrowed_[i]].number != 0) != has_number) continue;
        const size_t whole = group_of.try_emplace(sets_.whole_of(clusters_ + i), borrowed_[i]).first->second;
        groups[borrowed_[i]].merged_into = whole;
        grouping_.changed_.push_back(borrowed_[i]);
      }
    }
    std::vector<size_t> places(clusters_);
    for (size_t i = 0; i < clusters_; ++i) {
      const auto [entry, is_new] = group_of.try_emplace(sets_.whole_of(i));
      if (is_new) entry->second = grouping_.changed_.emplace_back(grouping_.add_group(0));
      places[i] = entry->second;
    }
    for (const auto& [set, group] : group_of) {
      groups[group].faces = std::move(sets_[set]);
      groups[group].faces.in_view = {};
    }
    return places;
  }

 private:
  size_t borrow(size_t group) {
    const auto [entry, is_new] = set_of_.try_emplace(group, sets_.size());
    if (!is_new) return sets_.whole_of(entry->second);
    borrowed_.push_back(group);
    return sets_.add(std::exchange(grouping_.groups_[group].faces, {}));
  }

  // The cosine between two means is never below their linkage, so the matcher's floor loses no pair.
  std::vector<Agglomeration::Pair> neighbours_of(std::span<const size_t> changed, float floor) {
    const size_t dim = grouping_.means_.dim();
    const auto sums_of = [&](const auto& sets) {
      std::vector<float> sums;
      for (const auto set : sets) sums.insert(sums.end(), sets_[set].sum.begin(), sets_[set].sum.end());
      return sums;
    };
    std::vector<int64_t> wholes;
    for (size_t set = 0; set < sets_.size(); ++set) {
      if (sets_.whole_of(set) == set) wholes.push_back(static_cast<int64_t>(set));
    }
    Index in_block(dim);
    in_block.add(wholes, sums_of(wholes));

    const std::vector<float> queries = sums_of(changed);
    std::vector<Agglomeration::Pair> pairs;
    const auto add_pairs = [&](const Index& index, size_t k, const auto& set_for) {
      std::vector<float> scores(changed.size() * k);
      std::vector<int64_t> ids(scores.size());
      index.search(queries, scores, ids,
                   {.mode = index.size() < kFastSearchFrom ? SearchMode::exact : SearchMode::fast, .min_score = floor});
      for (size_t i = 0; i < ids.size(); ++i) {
        if (ids[i] == Index::kNoId) continue;
        if (const size_t other = set_for(ids[i]); other != changed[i / k]) pairs.emplace_back(changed[i / k], other);
      }
    };
    add_pairs(in_block, 1 + kNeighboursInBlock, std::identity());
    add_pairs(grouping_.means_, kNeighbouringGroups, [&](int64_t group) { return borrow(group); });
    return pairs;
  }

  /// The share of the clusters that surely show someone who is seen again.
  float recurring_share(std::span<const Agglomeration::Pair> pairs, const LinkageBar& strict) {
    std::vector<bool> recurs(clusters_);
    for (const auto& [cluster, other] : pairs) {
      if (strict.excess(sets_[cluster], sets_[other]) >= 0) recurs[cluster] = true;
    }
    return static_cast<float>(std::ranges::count(recurs, true)) / static_cast<float>(clusters_);
  }

  Grouping& grouping_;
  size_t clusters_;
  Agglomeration sets_;
  std::vector<size_t> borrowed_;  ///< The group of each set after the clusters'.
  std::unordered_map<size_t, size_t> set_of_;
};

Grouping::Grouping(const Pack& pack, size_t dim, int64_t last_number)
    : thresholds_(pack, Roster(dim)), last_number_(last_number), means_(dim) {}

// Where nearly everyone comes again, a fair match is likely to be right. Among passers-by, it is likely to be chance.
LinkageBar Grouping::bar_for(size_t faces, float recurring_share) const {
  const float loose = thresholds_.for_templates(std::max(faces, kFewestFaces), kLooseFalseAlarm);
  const float strict = thresholds_.for_templates(std::max(faces, kFewestFaces), kStrictFalseAlarm);
  return {std::lerp(strict, loose, recurring_share * recurring_share), loose, strict};
}

size_t Grouping::add_group(int64_t number) {
  groups_.push_back({.faces = {.has_number = number != 0}, .number = number, .merged_into = groups_.size()});
  return groups_.size() - 1;
}

size_t Grouping::group_numbered(int64_t number) {
  const auto [entry, is_new] = by_number_.try_emplace(number, groups_.size());
  return is_new ? add_group(number) : entry->second;
}

void Grouping::add_exemplar(int64_t number, std::span<const float> vector, float clarity) {
  const size_t place = group_numbered(number);
  groups_[place].faces.add(vector, clarity);
  if (++groups_[place].exemplars == 1) changed_.push_back(place);
}

void Grouping::add(UngroupedCluster cluster) {
  if (cluster.group != 0 || cluster.vector.empty()) {
    cluster.vector.clear();
    place(cluster, cluster.group != 0 ? group_numbered(cluster.group) : add_group(0));
    return;
  }
  // A block holds whole files, since only within it is it known who is seen together.
  if (waiting_.size() >= kClustersABlock &&
      (waiting_.back().file != cluster.file || waiting_.size() >= 2 * kClustersABlock))
    place_waiting();
  waiting_.push_back(std::move(cluster));
}

void Grouping::place(const UngroupedCluster& cluster, size_t group) {
  groups_[group].unnamed_seconds += cluster.unnamed_seconds;
  bool is_exemplar = !cluster.vector.empty() && groups_[group].exemplars++ < kExemplarsAGroup;
  for (const int64_t track : cluster.tracks)
    placed_.push_back({track, static_cast<int64_t>(group), std::exchange(is_exemplar, false)});
}

void Grouping::place_waiting() {
  if (waiting_.empty()) return;
  update_index();
  Block block(*this);
  block.cluster();
  const std::vector<size_t> groups = block.settle();
  for (size_t i = 0; i < waiting_.size(); ++i) place(waiting_[i], groups[i]);
  waiting_.clear();
}

void Grouping::update_index() {
  std::erase_if(changed_, [&](size_t place) {
    const Group& group = groups_[place];
    return group.merged_into == place && group.faces.count < kReindexedGrowth * group.indexed_count;
  });
  means_.remove(std::vector<int64_t>(changed_.begin(), changed_.end()));
  for (const size_t place : std::exchange(changed_, {})) {
    Group& group = groups_[place];
    group.indexed_count = group.faces.count;
    if (group.merged_into == place) means_.add(std::array{static_cast<int64_t>(place)}, group.faces.sum);
  }
}

std::vector<GroupedTrack> Grouping::finish() {
  place_waiting();
  const auto whole_of = [&](size_t place) {
    while (groups_[place].merged_into != place) place = groups_[place].merged_into;
    return place;
  };
  std::vector<size_t> unnumbered;
  for (size_t place = 0; place < groups_.size(); ++place) {
    if (whole_of(place) != place) {
      groups_[whole_of(place)].unnamed_seconds += groups_[place].unnamed_seconds;
    } else if (groups_[place].number == 0) {
      unnumbered.push_back(place);
    }
  }
  std::ranges::sort(unnumbered, {}, [&](size_t place) {
    return std::tuple(groups_[place].faces.count == 0, -groups_[place].unnamed_seconds, place);
  });
  for (const size_t place : unnumbered) groups_[place].number = ++last_number_;
  for (GroupedTrack& track : placed_) track.group = groups_[whole_of(track.group)].number;
  return std::move(placed_);
}

}  // namespace l1face
