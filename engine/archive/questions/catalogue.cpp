#include "engine/archive/questions/catalogue.h"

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
                                                 std::span<const MatchedTrack> shown, const GroupNotes& groups) {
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
    if (track->group != 0 || part.group != 0) {
      cluster.group = groups.whole(track->group != 0 ? track->group : part.group);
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

Catalogue::Catalogue(std::shared_ptr<ScanIndex> index, const Pack& pack, std::shared_ptr<const Roster> roster,
                     const NamingOptions& naming, float at_most)
    : index_(std::move(index)),
      pack_(pack),
      names_{std::move(roster)},
      threshold_(pack, *names_.roster, naming),
      is_usual_(!naming.threshold && naming.false_alarm == kDefaultFalseAlarm && at_most == 1),
      matcher_(pack, *names_.roster, naming.search_mode),
      key_(matcher_.key()) {
  threshold_.lower_to(at_most);
  update_names();
}

void Catalogue::update_names() {
  names_.groups = {index_->decisions().notes(), [&](int64_t id) { return roster().owner_of(id); }};
}

std::string Catalogue::usual_names(std::vector<MatchedTrack> tracks) {
  if (!usual_threshold_) usual_threshold_.emplace(pack_, roster(), NamingOptions{});
  name_tracks(tracks, {*usual_threshold_, pack_.pair_threshold});
  return pack_names(tracks, roster());
}

void Catalogue::add_groups(std::vector<MatchedTrack>& tracks) {
  if (tracks.empty()) return;
  // A scan's tracks have rising ids.
  auto next = tracks.begin();
  index_->for_each_grouped(tracks.front().id, tracks.back().id, [&](int64_t id, int64_t group) {
    for (; next != tracks.end() && next->id <= id; ++next) {
      if (next->id == id && next->group == 0) next->group = group;
    }
  });
  for (MatchedTrack& track : tracks) {
    if (const auto found = track.group == 0 ? unkept_groups_.find(track.id) : unkept_groups_.end();
        found != unkept_groups_.end())
      track.group = found->second;
  }
}

void Catalogue::for_each_scans_tracks(std::span<const int64_t> scans, Groups groups, const ProgressSink& progress,
                                      const TrackVisitor& visit) {
  const Namer namer(threshold_, pack_.pair_threshold);
  Steps step(progress, scans.size());
  for (size_t next = 0; next < scans.size();) {
    std::vector<std::vector<MatchedTrack>> page;
    std::map<size_t, KeptMatches> fresh;  // By their places on the page.
    int64_t revision = 0;
    {
      const sqlite::Transaction snapshot = index_->snapshot();
      revision = index_->revision();
      for (size_t rows = 0; rows < kRowsAPage && next + page.size() < scans.size(); rows += page.back().size() + 1) {
        step();
        const int64_t scan = scans[next + page.size()];
        const std::optional<std::string> kept = index_->matches(scan, key_);
        std::optional<std::vector<MatchedTrack>> tracks = kept ? unpack_matches(*kept) : std::nullopt;
        if (!tracks) {
          tracks = matcher_.match(index_->ungrouped_tracks(scan));
          if (may_keep_) fresh[page.size()] = {pack_nearest_people(*tracks), pack_matches(*tracks)};
        }
        page.push_back(std::move(*tracks));
        if (groups == Groups::included || names_.groups.names_anyone()) add_groups(page.back());
      }
    }
    for (auto& [place, matches] : fresh) matches.named = is_usual_ ? "" : usual_names(page[place]);
    for (std::vector<MatchedTrack>& tracks : page) name_tracks(tracks, namer);
    // Meanwhile, someone may have corrected a track, or enrolled a face that the key does not stand for.
    may_keep_ = may_keep_ && (fresh.empty() || index_->write_if_free([&] {
                  if (index_->revision() != revision || matcher_.key() != key_) return;
                  for (auto& [place, matches] : fresh) {
                    if (is_usual_) matches.named = pack_names(page[place], roster());
                    index_->set_matches(scans[next + place], key_, matches);
                  }
                }));
    for (const std::vector<MatchedTrack>& tracks : page) {
      if (!visit(next++, tracks)) return;
    }
  }
}

void Catalogue::for_each_scan(std::span<const int64_t> scans, Groups groups, const ProgressSink& progress,
                              const Visitor& visit) {
  for_each_scans_tracks(scans, groups, progress, [&](size_t place, std::span<const MatchedTrack> tracks) {
    return visit(place, FileFaces(tracks));
  });
}

FileFaces Catalogue::faces(int64_t scan, Groups groups) {
  FileFaces found;
  for_each_scan({&scan, 1}, groups, {}, [&](size_t /*place*/, FileFaces faces) {
    found = std::move(faces);
    return true;
  });
  return found;
}

std::unordered_set<int64_t> Catalogue::pictures_with(int64_t person) {
  std::unordered_set<int64_t> pictures;
  const sqlite::Transaction snapshot = index_->snapshot();
  index_->for_each_scans_people(key_, [&](int64_t picture, std::optional<std::string_view> people) {
    if (!people || is_among_nearest(*people, person)) pictures.insert(picture);
  });
  for (const int64_t id : index_->scans_with(names_.groups.groups_of(person))) {
    if (const std::optional<StoredScan> scan = index_->scan(id)) pictures.insert(scan->picture);
  }
  return pictures;
}

void Catalogue::for_each_exemplar(const ScanIndex::ExemplarVisitor& visit) {
  index_->for_each_exemplar([&](int64_t group, std::span<const float> vector, float clarity) {
    visit(names_.groups.whole(group), vector, clarity);
  });
}

void Catalogue::group(std::span<const int64_t> first, bool must_keep, const ProgressSink& progress) {
  for (bool was_overtaken = true; was_overtaken;) {
    std::optional<Grouping> grouping;
    std::vector<int64_t> scans;
    const auto numbering = [&] { return std::pair(index_->last_grouped_track(), index_->last_group()); };
    std::pair<int64_t, int64_t> at_start;
    int64_t last_track = 0;
    {
      const sqlite::Transaction snapshot = index_->snapshot();
      at_start = numbering();
      last_track = index_->last_track();
      if (last_track <= at_start.first) return;
      scans = index_->scans_with_tracks_after(at_start.first);
      grouping.emplace(pack_, index_->embedder().dim, at_start.second);
      for_each_exemplar([&](int64_t group, std::span<const float> vector, float clarity) {
        grouping->add_exemplar(group, vector, clarity);
      });
    }
    std::unordered_map<int64_t, size_t> rank;
    for (const int64_t scan : first) rank.try_emplace(scan, rank.size());
    std::ranges::sort(scans, {},
                      [&](int64_t scan) { return std::pair(rank.contains(scan) ? rank[scan] : rank.size(), scan); });
    for_each_scans_tracks(scans, Groups::left_out, progress, [&](size_t place, std::span<const MatchedTrack> shown) {
      for (UngroupedCluster& cluster :
           ungrouped_clusters(scans[place], index_->tracks(scans[place]), shown, names_.groups))
        grouping->add(std::move(cluster));
      return true;
    });
    std::vector<GroupedTrack> tracks = grouping->finish();

    was_overtaken = false;
    const auto keep = [&] {
      const auto [grouped, last_group] = numbering();
      was_overtaken = grouped != at_start.first;  // Another program has grouped them.
      if (was_overtaken) return;
      for (GroupedTrack& track : tracks) {  // The user may have made new strangers meanwhile.
        if (track.group > at_start.second) track.group += last_group - at_start.second;
      }
      index_->add_groups(tracks, last_track);
    };
    if (must_keep) {
      index_->write(keep);
    } else if (!index_->write_if_free(keep)) {
      for (const GroupedTrack& track : tracks) unkept_groups_[track.track] = track.group;
    }
  }
}

}  // namespace l1face
