#include "engine/archive/catalogue.h"

#include <algorithm>

#include "engine/core/progress.h"
#include "engine/identity/thresholds.h"
#include "engine/vision/clarity.h"

namespace l1face {
namespace {

/// Tracks and scans that are read under one lock. More would flush the disk less often when matches are kept, and hold
/// writers up for longer.
constexpr size_t kRowsAPage = 20'000;

/// The people of one scan who have tracks without a group, in the order in which they come.
std::vector<UngroupedCluster> ungrouped_clusters(int64_t scan, std::span<const TrackRecord> tracks,
                                                 std::span<const MatchedTrack> shown) {
  std::vector<UngroupedCluster> clusters;
  std::unordered_map<int64_t, std::pair<size_t, float>> place_and_worth;
  int64_t previous = 0;
  for (const MatchedTrack& part : shown) {
    const auto track = std::ranges::lower_bound(tracks, part.number, {}, &TrackRecord::number);
    if (track == tracks.end() || track->id != part.id || track->is_doubtful) continue;
    const auto [entry, is_new] = place_and_worth.try_emplace(part.cluster, clusters.size(), -2);
    if (is_new) clusters.push_back({scan});
    auto& [place, best_worth] = entry->second;
    UngroupedCluster& cluster = clusters[place];
    if (track->group != 0) {
      cluster.group = track->group;
      continue;
    }
    for (const Span& span : part.spans) {
      cluster.spans.push_back(span);
      cluster.unnamed_seconds += part.named() ? 0 : seconds_in(span);
    }
    if (std::exchange(previous, part.id) == part.id) continue;
    const float clarity = track->traits.clarity;
    const float worth = clarity >= kComparableClarity ? track->quality * clarity : -1;
    cluster.tracks.insert(worth > best_worth ? cluster.tracks.begin() : cluster.tracks.end(), track->id);
    if (worth > best_worth && worth >= 0) std::tie(cluster.vector, cluster.clarity) = std::tie(track->vector, clarity);
    best_worth = std::max(best_worth, worth);
  }
  std::erase_if(clusters, [](const UngroupedCluster& cluster) { return cluster.tracks.empty(); });
  return clusters;
}

}  // namespace

Catalogue::Catalogue(ScanIndex& index, const FaceModels& models, std::shared_ptr<const Roster> roster,
                     const NameThreshold& threshold, SearchMode mode)
    : index_(index),
      models_(models),
      roster_(std::move(roster)),
      threshold_(threshold.usual()),
      namer_(threshold, models.pack().pair_threshold),
      matcher_(models.pack(), *roster_, mode),
      key_(matcher_.key()) {
  index_.upgrade_if_free();
  update_notes();
}

void Catalogue::update_notes() { notes_ = {index_.annotations().notes(), index_.annotations().wholes(), *roster_}; }

// A group's name is the weakest evidence, so a face that matches someone else, or is corrected, keeps out of it.
void Catalogue::name(std::vector<MatchedTrack>& tracks) const {
  name_tracks(tracks, namer_);
  for (MatchedTrack& track : tracks) {
    if (track.named() || track.ruling != MatchedTrack::Ruling::none) continue;
    track.person = notes_.person_of(track.group);
    track.is_named_by_group = track.named();
  }
}

std::vector<MatchedTrack> Catalogue::matches_of(int64_t scan, std::vector<std::pair<int64_t, std::string>>& fresh) {
  if (const std::optional<std::string> kept = index_.matches(scan, key_)) {
    if (std::optional<std::vector<MatchedTrack>> tracks = unpack_matches(*kept)) return std::move(*tracks);
  }
  std::vector<MatchedTrack> tracks = matcher_.match(index_.tracks(scan));
  fresh.emplace_back(scan, pack_matches(tracks));
  return tracks;
}

void Catalogue::add_groups(std::vector<MatchedTrack>& tracks) {
  if (tracks.empty()) return;
  // A scan's tracks have rising ids.
  index_.for_each_grouped(tracks.front().id, tracks.back().id, [&](int64_t id, int64_t group) {
    for (MatchedTrack& part : std::ranges::equal_range(tracks, id, {}, &MatchedTrack::id)) part.group = group;
  });
  for (MatchedTrack& track : tracks) {
    if (const auto found = unkept_groups_.find(track.id); found != unkept_groups_.end()) track.group = found->second;
  }
}

void Catalogue::for_each_scan(std::span<const int64_t> scans, Groups groups, const ProgressSink& progress,
                              const Visitor& visit) {
  Steps step(progress, scans.size());
  for (size_t next = 0; next < scans.size();) {
    std::vector<std::vector<MatchedTrack>> page;
    std::vector<std::pair<int64_t, std::string>> fresh;
    int64_t revision = 0;
    {
      const sqlite::Transaction snapshot = index_.snapshot();
      revision = index_.revision();
      for (size_t rows = 0; rows < kRowsAPage && next + page.size() < scans.size(); rows += page.back().size() + 1) {
        step();
        page.push_back(matches_of(scans[next + page.size()], fresh));
        if (groups == Groups::included || notes_.names_anyone()) add_groups(page.back());
      }
    }
    // Meanwhile, someone may have corrected a track, or enrolled a face that the key does not stand for.
    may_keep_ = may_keep_ && (fresh.empty() || index_.write_if_free([&] {
                  if (index_.revision() != revision || matcher_.key() != key_) return;
                  for (const auto& [scan, matches] : fresh) index_.set_matches(scan, key_, matches);
                }));
    for (std::vector<MatchedTrack>& tracks : page) {
      name(tracks);
      if (!visit(next++, tracks)) return;
    }
  }
}

std::vector<MatchedTrack> Catalogue::tracks(int64_t scan, Groups groups) {
  std::vector<MatchedTrack> found;
  for_each_scan({&scan, 1}, groups, {}, [&](size_t /*place*/, std::vector<MatchedTrack>& tracks) {
    found = std::move(tracks);
    return true;
  });
  return found;
}

std::unordered_set<std::string> Catalogue::fingerprints_with(int64_t person) {
  std::unordered_set<std::string> fingerprints;
  index_.for_each_scans_matches(key_, [&](std::string_view fingerprint, std::optional<std::string_view> matches) {
    if (!matches || may_match(*matches, person)) fingerprints.emplace(fingerprint);
  });
  for (const int64_t group : notes_.groups_of(person)) {
    for (std::string& fingerprint : index_.annotations().fingerprints_with(group))
      fingerprints.insert(std::move(fingerprint));
  }
  return fingerprints;
}

std::vector<GroupedTrack> Catalogue::find_groups(std::span<const int64_t> scans, Grouping& grouping,
                                                 const ProgressSink& progress) {
  for_each_scan(scans, Groups::left_out, progress, [&](size_t place, std::vector<MatchedTrack>& shown) {
    for (UngroupedCluster& cluster : ungrouped_clusters(scans[place], index_.tracks(scans[place]), shown))
      grouping.add(std::move(cluster));
    return true;
  });
  return grouping.finish();
}

void Catalogue::group(std::span<const int64_t> first, bool must_keep, const ProgressSink& progress) {
  for (bool was_overtaken = true; was_overtaken;) {
    std::optional<Grouping> grouping;
    std::vector<int64_t> scans;
    int64_t grouped = 0;
    int64_t last_track = 0;
    {
      const sqlite::Transaction snapshot = index_.snapshot();
      grouped = index_.last_grouped_track();
      last_track = index_.last_track();
      if (last_track <= grouped) return;
      scans = index_.scans_with_tracks_after(grouped);
      grouping.emplace(models_.pack(), models_.dim(), index_.last_group());
      index_.for_each_exemplar([&](int64_t group, std::span<const float> vector, float clarity) {
        grouping->add_exemplar(group, vector, clarity);
      });
    }
    std::unordered_map<int64_t, size_t> rank;
    for (const int64_t scan : first) rank.try_emplace(scan, rank.size());
    std::ranges::sort(scans, {},
                      [&](int64_t scan) { return std::pair(rank.contains(scan) ? rank[scan] : rank.size(), scan); });

    const std::vector<GroupedTrack> tracks = find_groups(scans, *grouping, progress);
    was_overtaken = false;
    const auto keep = [&] {
      was_overtaken = index_.last_grouped_track() != grouped;  // Another program has given out numbers.
      if (!was_overtaken) index_.add_groups(tracks, last_track);
    };
    if (must_keep) {
      index_.write(keep);
    } else if (!index_.write_if_free(keep)) {
      for (const GroupedTrack& track : tracks) unkept_groups_[track.track] = track.group;
    }
  }
}

}  // namespace l1face
