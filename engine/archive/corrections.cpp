#include "engine/archive/corrections.h"

#include <algorithm>

#include "engine/archive/questions.h"

namespace l1face {
namespace {

/// Tables round times to a hundredth of a second, and whatever they print has to be taken back.
constexpr double kPrintedTimeError = 0.0051;

/// Records `verdict` for the appearances whose tracks are `is_meant`, in every scan of `media`.
size_t correct_appearances(Catalogue& catalogue, int64_t person, const std::filesystem::path& media,
                           std::optional<double> time, bool verdict,
                           const std::function<bool(const MatchedTrack&)>& is_meant) {
  std::vector<MatchedTrack> tracks;
  std::vector<Segment> segments;  // Of all scans together, since each may start the appearance a little differently.
  for (const StoredScan& scan : scans_at(catalogue.index(), media)) {
    for (MatchedTrack& track : catalogue.tracks(scan.id, Catalogue::Groups::included)) {
      if (!is_meant(track)) continue;
      for (const Span& span : track.spans) segments.push_back({0, span.from, span.to});
      tracks.push_back(std::move(track));
    }
  }
  Span meant = kWholeFile;
  if (time) {
    join_segments(segments, std::array{Subject{}});
    const auto segment = std::ranges::find_if(segments, [&](const Segment& seen) {
      return overlap({seen.from, seen.to}, {*time - kPrintedTimeError, *time + kPrintedTimeError});
    });
    if (segment == segments.end()) return 0;
    meant = {segment->from, segment->to};
  }
  std::set<int64_t> ids;
  for (const MatchedTrack& track : tracks) {
    if (std::ranges::any_of(track.spans, [&](const Span& span) { return overlap(span, meant); })) ids.insert(track.id);
  }
  if (ids.empty()) return 0;
  const std::vector<int64_t> marks = catalogue.roster().marks_of(person);
  catalogue.index().write([&] {
    for (const int64_t id : ids) {
      for (const int64_t mark : marks) catalogue.index().correct(id, {mark, verdict, meant});
    }
  });
  return ids.size();
}

std::string places_in(ScanIndex& index, int64_t scan, const std::set<int64_t>& numbers) {
  return places_of(index.frames(scan), [&](int64_t number) { return numbers.contains(number); });
}

/// A track that was too poor for a name in one scan may have got it in another.
void add_same_places(ScanIndex& index, int64_t scan, const std::set<int64_t>& numbers, TrackSet& found) {
  const std::optional<StoredScan> about = index.scan(scan);
  if (!about) return;
  for (const std::string& fingerprint : index.fingerprints_like(about->fingerprint)) {
    for (const StoredScan& other : index.scans_of(fingerprint)) {
      if (other.id == scan) continue;
      const std::vector<TrackRecord> kept = index.tracks(other.id);
      for (const SameTrack& pair : same_tracks(places_in(index, scan, numbers), index.frames(other.id))) {
        if (std::ranges::binary_search(kept, pair.later, {}, &TrackRecord::number)) found[other.id].insert(pair.later);
      }
    }
  }
}

TrackSet with_same_places(ScanIndex& index, const TrackSet& tracks) {
  TrackSet found = tracks;
  for (const auto& [scan, numbers] : tracks) add_same_places(index, scan, numbers, found);
  return found;
}

TrackSet tracks_named(Catalogue& catalogue, int64_t person, const ProgressSink& progress) {
  const std::vector<int64_t> scans = catalogue.index().all_scans();
  TrackSet named;
  catalogue.for_each_scan(scans, Catalogue::Groups::left_out, progress,
                          [&](size_t i, std::vector<MatchedTrack>& tracks) {
                            for (const MatchedTrack& track : tracks) {
                              if (track.person == person) named[scans[i]].insert(track.number);
                            }
                            return true;
                          });
  return named;
}

}  // namespace

IndexEdit merging(ScanIndex& index, int64_t part, int64_t whole) {
  IndexEdit edit{.groups = index.annotations().members(part), .wholes = {{part, whole}}};
  for (GroupedTrack& member : edit.groups) member.group = whole;
  for (const auto& [group, into] : index.annotations().wholes()) {
    if (into == part) edit.wholes[group] = whole;
  }
  return edit;
}

size_t reject_appearances(Catalogue& catalogue, int64_t person, const std::filesystem::path& media,
                          std::optional<double> time) {
  return correct_appearances(catalogue, person, media, time, false,
                             [&](const MatchedTrack& track) { return track.person == person; });
}

size_t confirm_appearances(Catalogue& catalogue, int64_t person, const std::filesystem::path& media,
                           std::optional<double> time, int64_t group) {
  return correct_appearances(catalogue, person, media, time, true, [&](const MatchedTrack& track) {
    return group == 0 ? track.person == person : !track.named() && track.group == group;
  });
}

TrackSet tracks_to_forget(Catalogue& catalogue, int64_t person, const ProgressSink& progress) {
  return with_same_places(catalogue.index(), tracks_named(catalogue, person, progress));
}

TrackSet forget_person(Catalogue& catalogue, int64_t person, const ProgressSink& progress) {
  ScanIndex& index = catalogue.index();
  // First, so that a scan which is running has either stored a file by the time of the search, or hears of this.
  index.write([&] {
    for (const int64_t mark : catalogue.roster().marks_of(person)) index.add_forgetting({mark, catalogue.threshold()});
  });
  return forget_tracks(index, tracks_named(catalogue, person, progress));
}

TrackSet forget_tracks(ScanIndex& index, const TrackSet& tracks) {
  TrackSet doomed = with_same_places(index, tracks);
  index.write([&] {
    for (const auto& [scan, numbers] : doomed) {
      if (const std::optional<StoredScan> about = index.scan(scan))
        index.add_erasure(about->fingerprint, places_in(index, scan, numbers));
      for (const TrackRecord& track : index.tracks(scan)) {
        if (numbers.contains(track.number)) index.erase(track.id);
      }
    }
    index.clear_matches();
    index.checkpoints().drop_all_stretches();
  });
  index.compact();
  return doomed;
}

}  // namespace l1face
