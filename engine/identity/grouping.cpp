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
constexpr size_t kExemplarsAGroup = 16;
/// The index gets a group's mean again once the group has grown by this factor.
constexpr float kReindexedGrowth = 1.5F;

}  // namespace

/// The waiting clusters as its first sets, and the groups that they come near.
class Grouping::Block {
 public:
  explicit Block(Grouping& grouping)
      : grouping_(grouping),
        clusters_(grouping.waiting_.size()),
        cohort_(cohort_of(grouping)),
        sets_(grouping.likeness_, grouping.means_.size() + clusters_) {
    for (const UngroupedCluster& cluster : grouping.waiting_) {
      Agglomeration::Set set{cluster.faces};
      cohort_.apply(set.faces);
      for (const Span& span : cluster.spans) set.in_view.push_back({cluster.file, span});
      sets_.add(std::move(set));
    }
  }

  void cluster() {
    std::vector<size_t> changed(clusters_);
    std::iota(changed.begin(), changed.end(), 0);
    while (!changed.empty()) changed = sets_.merge(neighbours_of(changed));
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
    for (const auto& [set, group] : group_of) groups[group].faces = std::move(sets_[set].faces);
    return places;
  }

 private:
  static Cohort cohort_of(const Grouping& grouping) {
    std::vector<const FaceSet*> sets;
    for (const Group& group : grouping.groups_) {
      if (!group.faces.empty()) sets.push_back(&group.faces);
    }
    for (const UngroupedCluster& cluster : grouping.waiting_) sets.push_back(&cluster.faces);
    return {grouping.likeness_, sets.size(), [&](size_t i) -> const FaceSet& { return *sets[i]; }};
  }

  size_t borrow(size_t group) {
    const auto [entry, is_new] = set_of_.try_emplace(group, sets_.size());
    if (!is_new) return sets_.whole_of(entry->second);
    borrowed_.push_back(group);
    Group& lender = grouping_.groups_[group];
    cohort_.apply(lender.faces);
    return sets_.add({.faces = std::exchange(lender.faces, {}), .has_number = lender.number != 0});
  }

  std::vector<Agglomeration::Pair> neighbours_of(std::span<const size_t> changed) {
    const float floor = grouping_.likeness_.least_cosine_of_sums(grouping_.likeness_.group_bar(1));
    const size_t dim = grouping_.means_.dim();
    const auto sums_of = [&](const auto& sets) {
      std::vector<float> sums;
      for (const auto set : sets) sums.insert(sums.end(), sets_[set].faces.sum.begin(), sets_[set].faces.sum.end());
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

  Grouping& grouping_;
  size_t clusters_;
  Cohort cohort_;
  Agglomeration sets_;
  std::vector<size_t> borrowed_;  ///< The group of each set after the clusters'.
  std::unordered_map<size_t, size_t> set_of_;
};

Grouping::Grouping(Likeness likeness, size_t dim, int64_t last_number)
    : likeness_(std::move(likeness)), last_number_(last_number), means_(dim) {}

size_t Grouping::add_group(int64_t number) {
  groups_.push_back({.number = number, .merged_into = groups_.size()});
  return groups_.size() - 1;
}

size_t Grouping::group_numbered(int64_t number) {
  const auto [entry, is_new] = by_number_.try_emplace(number, groups_.size());
  return is_new ? add_group(number) : entry->second;
}

void Grouping::add_exemplar(int64_t number, const FaceSet& face) {
  const size_t place = group_numbered(number);
  groups_[place].faces.add(face);
  if (++groups_[place].exemplars == 1) changed_.push_back(place);
}

void Grouping::add(UngroupedCluster cluster) {
  if (cluster.group != 0 || cluster.faces.empty()) {
    place(cluster, cluster.group != 0 ? group_numbered(cluster.group) : add_group(0));
    return;
  }
  // A block holds whole files, since only within it is it known who is seen together.
  if (waiting_.size() >= kClustersABlock &&
      (waiting_.back().file != cluster.file || waiting_.size() >= 2 * kClustersABlock))
    place_waiting();
  waiting_.push_back(std::move(cluster));
}

void Grouping::place(const UngroupedCluster& cluster, size_t group, size_t exemplars) {
  groups_[group].unnamed_seconds += cluster.unnamed_seconds;
  groups_[group].exemplars += exemplars;
  for (size_t i = 0; i < cluster.tracks.size(); ++i)
    placed_.push_back({cluster.tracks[i], static_cast<int64_t>(group), i < exemplars});
}

void Grouping::place_waiting() {
  if (waiting_.empty()) return;
  update_index();
  Block block(*this);
  block.cluster();
  const std::vector<size_t> groups = block.settle();

  // A group's new exemplars are spread evenly over its new faces.
  struct Share {
    size_t faces = 0;
    size_t passed = 0;
    size_t room = 0;
  };
  std::unordered_map<size_t, Share> shares;
  const auto faces_in = [&](size_t i) { return static_cast<size_t>(waiting_[i].faces.count); };
  for (size_t i = 0; i < waiting_.size(); ++i) {
    Share& share = shares[groups[i]];
    share.faces += faces_in(i);
    share.room = std::min(share.faces, kExemplarsAGroup - std::min(groups_[groups[i]].exemplars, kExemplarsAGroup));
  }
  for (size_t i = 0; i < waiting_.size(); ++i) {
    auto& [faces, passed, room] = shares[groups[i]];
    const size_t before = passed * room / faces;
    passed += faces_in(i);
    place(waiting_[i], groups[i], passed * room / faces - before);
  }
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
    return std::tuple(groups_[place].faces.empty(), -groups_[place].unnamed_seconds, place);
  });
  for (const size_t place : unnumbered) groups_[place].number = ++last_number_;
  for (GroupedTrack& track : placed_) track.group = groups_[whole_of(track.group)].number;
  return std::move(placed_);
}

}  // namespace l1face
