#include "engine/archive/inheritance.h"

#include <algorithm>

#include "engine/archive/matched_tracks.h"
#include "engine/vision/clarity.h"

namespace l1face {
namespace {

TrackRecord* numbered(std::span<TrackRecord> tracks, int64_t number) {
  const auto found = std::ranges::lower_bound(tracks, number, {}, &TrackRecord::number);
  return found != tracks.end() && found->number == number ? &*found : nullptr;
}

FrameSource frames_of(const ScanRecord& record) {
  return [&record](const FrameSink& sink) { record.replay(sink); };
}

/// Adds to `heirs` the numbers of the new tracks that have a forerunner in `earlier`.
void inherit_from(ScanIndex& index, const StoredScan& earlier, bool is_replaced, ScanRecord& record,
                  std::set<int64_t>& heirs) {
  std::vector<TrackRecord> forerunners = index.tracks(earlier.id);
  const std::string places =
      places_of(index.frames(earlier.id), [&](int64_t number) { return numbered(forerunners, number) != nullptr; });
  for (const SameTrack& pair : same_tracks(places, frames_of(record))) {
    const TrackRecord& forerunner = *numbered(forerunners, pair.earlier);
    TrackRecord* heir = numbered(record.tracks, pair.later);
    if (heir == nullptr) continue;
    heirs.insert(heir->number);
    std::ranges::copy(forerunner.corrections, std::back_inserter(heir->corrections));
    if (heir->group == 0 && !heir->is_doubtful) heir->group = forerunner.group;
  }
  for (const TrackRecord& exemplar : forerunners) {
    if (!is_replaced || !exemplar.is_exemplar || record.tracks.empty()) continue;
    const auto fitness = [&](const TrackRecord& track) {
      const bool can_lead =
          track.group == exemplar.group && !track.is_exemplar && track.traits.clarity >= kComparableClarity;
      return can_lead ? track.quality : -1;
    };
    TrackRecord& best = *std::ranges::max_element(record.tracks, {}, fitness);
    best.is_exemplar = best.is_exemplar || fitness(best) >= 0;
  }
}

/// Other settings find the same face where the erased scan did not look.
void add_same_faces(std::span<const MatchedTrack> tracks, const std::set<int64_t>& heirs, std::set<int64_t>& erased) {
  std::set<int64_t> clusters;
  for (const MatchedTrack& track : tracks) {
    if (erased.contains(track.number)) clusters.insert(track.cluster);
  }
  for (const MatchedTrack& track : tracks) {
    if (clusters.contains(track.cluster) && !heirs.contains(track.number)) erased.insert(track.number);
  }
}

void add_forgotten(std::vector<MatchedTrack> tracks, const Namer& namer, const std::set<int64_t>& people,
                   std::set<int64_t>& erased) {
  name_tracks(tracks, namer);
  for (const MatchedTrack& track : tracks) {
    if (people.contains(track.person)) erased.insert(track.number);
  }
}

}  // namespace

void inherit(ScanIndex& index, const Pack& pack, const PeopleAtStart& people, const StoredScan& about,
             const Outgrown& outgrown, ScanRecord& record) {
  std::set<int64_t> heirs;
  std::set<int64_t> erased;
  std::vector<StoredScan> earlier;
  std::vector<std::string> sources = index.fingerprints_like(about.fingerprint);
  std::ranges::copy(outgrown.states, std::back_inserter(sources));
  for (const std::string& fingerprint : sources) {
    std::ranges::move(index.scans_of(fingerprint), std::back_inserter(earlier));
    for (const std::string& places : index.erasures(fingerprint)) {
      for (const SameTrack& pair : same_tracks(places, frames_of(record))) erased.insert(pair.later);
    }
  }
  const auto is_replaced = [&](const StoredScan& scan) {
    return (scan.fingerprint == about.fingerprint || scan.fingerprint == outgrown.replaced) &&
           scan.settings == about.settings;
  };
  // A track keeps the first number that it is given, and that should be the one which the user saw.
  std::ranges::sort(earlier, {}, [&](const StoredScan& scan) { return std::pair(!is_replaced(scan), -scan.id); });
  for (const StoredScan& scan : earlier) inherit_from(index, scan, is_replaced(scan), record, heirs);

  // Whoever this scan has not found must stay erased for the next.
  double known_until = -1;
  for (const std::string& state : outgrown.states) index.copy_erasures(state, about.fingerprint);
  for (const StoredScan& scan : earlier) {
    if (is_replaced(scan) && scan.fingerprint != about.fingerprint) known_until = scan.summary.duration;
  }
  std::set<int64_t> noted = erased;
  std::erase_if(noted, [&](int64_t number) {
    const TrackRecord* track = numbered(record.tracks, number);
    return track == nullptr || track->extent().to > known_until;
  });

  const std::vector<Forgetting> forgettings = index.forgettings(people.forgettings);
  if (erased.empty() && forgettings.empty()) return;
  const std::vector<MatchedTrack> matched = TrackMatcher(pack, *people.roster, SearchMode::exact).match(record.tracks);
  add_same_faces(matched, heirs, erased);
  for (const auto& [mark, cosine] : forgettings) {
    // At the default threshold, the person was erased wherever they bore their name.
    const NameThreshold usual(pack, *people.roster, {});
    const bool was_default = std::abs(usual.usual() - cosine) < kStoredCosineError;
    add_forgotten(matched, {was_default ? usual : NameThreshold(cosine), pack.pair_threshold},
                  people.roster->owners_of({&mark, 1}), erased);
  }
  index.add_erasure(about.fingerprint, places_of(frames_of(record), [&](int64_t number) {
                      return erased.contains(number) && !noted.contains(number);
                    }));
  std::erase_if(record.tracks, [&](const TrackRecord& track) { return erased.contains(track.number); });
}

}  // namespace l1face
