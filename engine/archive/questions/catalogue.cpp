#include "engine/archive/questions/catalogue.h"

#include <algorithm>

#include "engine/core/progress.h"
#include "engine/vision/clarity.h"

namespace l1face {
namespace {

/// Tracks and scans that are read under one lock. More would flush the disk less often when matches are kept, and hold
/// writers up for longer.
constexpr size_t kRowsAPage = 20'000;

/// Puts those first that say the most, and takes their faces. Where some are clear, the others would only blur those.
void take_faces(std::vector<const TrackRecord*> tracks, const Likeness& likeness, UngroupedCluster& cluster) {
  const auto kind_of = [](const TrackRecord* track) {
    return track->traits.clarity < kComparableClarity ? 0 : track->traits.has_clear_face ? 2 : 1;
  };
  std::ranges::sort(tracks, {}, [&](const TrackRecord* track) {
    return std::tuple(-kind_of(track), -track->quality * track->traits.clarity, track->number);
  });
  for (const TrackRecord* track : tracks) {
    cluster.tracks.push_back(track->id);
    if (kind_of(track) >= std::max(kind_of(tracks.front()), 1))
      cluster.faces.add(likeness.face(track->vector, track->traits.clarity, track->quality));
  }
}

/// The people of one scan who have tracks without a group, in the order in which they come.
std::vector<UngroupedCluster> ungrouped_clusters(int64_t scan, std::span<const TrackRecord> tracks,
                                                 std::span<const MatchedTrack> shown, const GroupNotes& groups,
                                                 const Likeness& likeness) {
  std::vector<UngroupedCluster> clusters;
  std::vector<std::vector<const TrackRecord*>> members;
  std::unordered_map<int64_t, size_t> places;
  for (const MatchedTrack& part : shown) {
    const auto track = std::ranges::lower_bound(tracks, part.number, {}, &TrackRecord::number);
    if (track == tracks.end() || track->id != part.id || track->is_doubtful) continue;
    const size_t place = places.try_emplace(part.cluster, clusters.size()).first->second;
    clusters.resize(places.size(), {scan});
    members.resize(places.size());
    UngroupedCluster& cluster = clusters[place];
    if (track->group != 0 || part.group != 0) {
      cluster.group = groups.whole(track->group != 0 ? track->group : part.group);
      continue;
    }
    for (const Span& span : part.spans) {
      cluster.spans.push_back(span);
      cluster.unnamed_seconds += part.named() ? 0 : seconds_in(span);
    }
    if (members[place].empty() || members[place].back() != &*track) members[place].push_back(&*track);
  }
  for (size_t i = 0; i < clusters.size(); ++i) take_faces(std::move(members[i]), likeness, clusters[i]);
  std::erase_if(clusters, [](const UngroupedCluster& cluster) { return cluster.tracks.empty(); });
  return clusters;
}

}  // namespace

Catalogue::Catalogue(std::shared_ptr<ScanIndex> index, const Pack& pack, std::shared_ptr<const Roster> roster,
                     const NamingOptions& naming, float at_most)
    : index_(std::move(index)),
      pack_(pack),
      names_{std::move(roster)},
      naming_(naming),
      namer_(pack, *names_.roster, naming),
      matcher_(pack, namer_.enrolled()),
      key_(matcher_.key()) {
  namer_.lower_to(at_most);
  update_names();
}

void Catalogue::update_names() {
  names_.groups = {index_->decisions().notes(), [&](int64_t id) { return roster().owner_of(id); }};
}

std::string Catalogue::usual_names(std::vector<MatchedTrack> tracks) {
  if (!usual_namer_) usual_namer_.emplace(pack_, roster(), NamingOptions{});
  name_tracks(tracks, *usual_namer_);
  return pack_names(tracks, roster());
}

void Catalogue::add_groups(std::vector<MatchedTrack>& tracks) {
  auto next = tracks.begin();
  for_each_id_range(tracks, [&](int64_t first, int64_t last) {
    index_->for_each_grouped(first, last, [&](int64_t id, int64_t group) {
      for (; next != tracks.end() && next->id <= id; ++next) {
        if (next->id == id && next->group == 0) next->group = group;
      }
    });
  });
  for (MatchedTrack& track : tracks) {
    const auto found = std::ranges::lower_bound(unkept_, track.id, {}, &GroupedTrack::track);
    if (track.group == 0 && found != unkept_.end() && found->track == track.id) track.group = found->group;
  }
}

void Catalogue::for_each_scans_tracks(std::span<const int64_t> scans, bool with_groups, const ProgressSink& progress,
                                      const TrackVisitor& visit) {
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
        if (with_groups) add_groups(page.back());
      }
    }
    for (auto& [place, matches] : fresh) matches.named = usual_names(page[place]);
    for (std::vector<MatchedTrack>& tracks : page) name_tracks(tracks, namer_);
    // Meanwhile, someone may have corrected a track, or enrolled a face that the key does not stand for.
    may_keep_ = may_keep_ && (fresh.empty() || index_->write_if_free([&] {
                  if (index_->revision() != revision || matcher_.key() != key_) return;
                  for (const auto& [place, matches] : fresh) index_->set_matches(scans[next + place], key_, matches);
                }));
    for (const std::vector<MatchedTrack>& tracks : page) {
      if (!visit(next++, tracks)) return;
    }
  }
}

void Catalogue::for_each_scan(std::span<const int64_t> scans, const ProgressSink& progress, const Visitor& visit) {
  for_each_scans_tracks(scans, true, progress, [&](size_t place, std::span<const MatchedTrack> tracks) {
    return visit(place, FileFaces(tracks));
  });
}

FileFaces Catalogue::faces(int64_t scan) {
  FileFaces found;
  for_each_scan({&scan, 1}, {}, [&](size_t /*place*/, FileFaces faces) {
    found = std::move(faces);
    return true;
  });
  return found;
}

std::unordered_set<int64_t> Catalogue::pictures_with(int64_t person, bool maybe) {
  std::unordered_set<int64_t> pictures;
  const sqlite::Transaction snapshot = index_->snapshot();
  index_->for_each_scans_people(key_, [&](int64_t picture, std::optional<std::string_view> people) {
    if (!people || is_among_nearest(*people, person)) pictures.insert(picture);
  });
  std::set<int64_t> scans = index_->scans_with(names_.groups_of(person, maybe));
  if (!unkept_.empty())
    std::ranges::copy(index_->scans_with_tracks_after(unkept_.front().track - 1), std::inserter(scans, scans.end()));
  for (const int64_t id : scans) {
    if (const std::optional<StoredScan> scan = index_->scan(id)) pictures.insert(scan->picture);
  }
  return pictures;
}

void Catalogue::group(std::span<const int64_t> first, bool must_keep, const ProgressSink& progress) {
  const Likeness likeness(pack_);  // It owes nothing to the gallery.
  unkept_.clear();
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
      grouping.emplace(likeness, index_->embedder().dim, at_start.second);
      groups().for_each_exemplar(
          [&](int64_t group, const Exemplar& exemplar) { grouping->add_exemplar(group, exemplar.face(likeness)); });
    }
    std::unordered_map<int64_t, size_t> rank;
    for (const int64_t scan : first) rank.try_emplace(scan, rank.size());
    std::ranges::sort(scans, {},
                      [&](int64_t scan) { return std::pair(rank.contains(scan) ? rank[scan] : rank.size(), scan); });
    for_each_scans_tracks(scans, false, progress, [&](size_t place, std::span<const MatchedTrack> shown) {
      for (UngroupedCluster& cluster :
           ungrouped_clusters(scans[place], index_->tracks(scans[place]), shown, names_.groups, likeness))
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
      unkept_ = std::move(tracks);
      std::ranges::sort(unkept_, {}, &GroupedTrack::track);
    }
  }
}

int64_t Catalogue::verdicts_key() {
  return static_cast<int64_t>((static_cast<uint64_t>(key_) + index_->edition()) * kChecksumMixer + unkept_.size());
}

Catalogue::Judgement Catalogue::judge(const ProgressSink& progress) {
  const int64_t key = verdicts_key();
  update_names();
  const auto judged_by = [&](float false_alarm) {
    return judge_groups(groups(), pack_, roster(), {false_alarm, std::nullopt, naming_.search_mode}, progress);
  };
  Judgement judgement{index_->verdicts()};
  judgement.is_kept = judgement.usual.key == key;
  if (!judgement.is_kept) judgement.usual = {key, judged_by(kDefaultFalseAlarm)};
  const bool is_usual = naming_.false_alarm == kDefaultFalseAlarm || naming_.threshold;
  judgement.own = is_usual ? judgement.usual.groups : judged_by(naming_.false_alarm);
  return judgement;
}

void Catalogue::adopt(Judgement judgement) {
  judgement_ = std::move(judgement);
  auto verdicts = std::make_shared<Names::Verdicts>();
  for (const auto& [group, lasting_id, margin] : judgement_.own) {
    const int64_t person = roster().owner_of(lasting_id);
    if (person == Index::kNoId || !(std::abs(margin) < 1e3)) continue;
    const Verdict verdict{person, static_cast<float>(margin)};
    // With a threshold, only a face's own score gives a name. What its group says is then worth offering.
    verdicts->emplace(group, naming_.threshold ? verdict.as_offer() : verdict);
  }
  names_.verdicts = std::move(verdicts);
  if (judgement_.is_kept || !is_of_gallery_ || !is_judged()) return;
  judgement_.is_kept = index_->write_if_free([&] {
    if (is_judged() && matcher_.key() == key_) index_->set_verdicts(judgement_.usual);
  });
}

}  // namespace l1face
