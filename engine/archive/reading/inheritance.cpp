#include "engine/archive/reading/inheritance.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/archive/questions/matched_tracks.h"
#include "engine/vision/clarity.h"

namespace l1face {
namespace {

/// How alike a face must be to one in the picture that it has overwritten, in shares of the way from the pair threshold
/// to 1. Lower takes another photo of the same person for an edit, and higher loses a face that was edited heavily.
constexpr float kEditedFaceMargin = 0.75F;

TrackRecord* numbered(std::span<TrackRecord> tracks, int64_t number) {
  const auto found = std::ranges::lower_bound(tracks, number, {}, &TrackRecord::number);
  return found != tracks.end() && found->number == number ? &*found : nullptr;
}

bool any_track(int64_t /*number*/) { return true; }

/// The tracks of one scan, as they take over from earlier ones.
class Heirs {
 public:
  Heirs(ScanIndex& index, int64_t picture, std::span<TrackRecord> tracks, const FrameSource& frames)
      : index_(index), picture_(picture), tracks_(tracks), frames_(frames), finder_(frames) {
    for (const Decision& known : index.decisions().in(picture)) changes_.insert(known.change);
  }

  /// For a picture whose faces are all where they were.
  void copy_decisions(int64_t from, const std::function<bool(const Decision&)>& is_meant) {
    std::set<int64_t> copied;
    for (const PlacedDecision& decision : index_.decisions().in(from)) {
      if (changes_.contains(decision.change) || !is_meant(decision)) continue;
      index_.decisions().add(picture_, decision, decision.boxes);
      copied.insert(decision.change);
    }
    changes_.merge(copied);
  }

  /// Strangers' numbers go to the tracks that are in the same places.
  void follow_places(const StoredScan& earlier, bool is_replaced) {
    std::vector<TrackRecord> forerunners = index_.tracks(earlier.id);
    for (const auto& [number, places] : places_of(index_.frames(earlier.id), any_track)) {
      const TrackRecord* forerunner = numbered(forerunners, number);
      for (const int64_t later : forerunner != nullptr ? finder_.at(places) : std::vector<int64_t>()) {
        if (TrackRecord* heir = numbered(tracks_, later)) take_number(*forerunner, *heir);
      }
    }
    if (is_replaced) replace_exemplars(forerunners);
  }

  /// Numbers and decisions go to the tracks that still show the same face. An erased one has left none to compare, and
  /// keeps its place if another face has kept its own, or if the old picture cannot be told from a retagged one.
  void follow_faces(int64_t overwritten, float least_cosine) {
    bool has_stayed = index_.pictures().is_keyless(overwritten);
    for (const StoredScan& earlier : index_.scans_of(overwritten)) has_stayed |= follow_faces(earlier, least_cosine);
    if (has_stayed)
      copy_decisions(overwritten, [](const Decision& it) { return it.kind == Decision::Kind::is_erased; });
  }

  /// The change that has erased each track's place, by its number.
  std::map<int64_t, int64_t> erased() {
    std::map<int64_t, int64_t> changes;
    for (const PlacedDecision& decision : index_.decisions().in(picture_)) {
      if (decision.kind != Decision::Kind::is_erased) continue;
      for (const int64_t number : finder_.at(decision.boxes)) changes[number] = decision.change;
    }
    return changes;
  }

  bool has_forerunner(int64_t number) const { return with_forerunner_.contains(number); }

 private:
  void take_number(const TrackRecord& forerunner, TrackRecord& heir) {
    with_forerunner_.insert(heir.number);
    if (heir.group == 0 && !heir.is_doubtful) heir.group = forerunner.group;
  }

  void replace_exemplars(std::span<const TrackRecord> forerunners) {
    for (const TrackRecord& exemplar : forerunners) {
      if (!exemplar.is_exemplar || tracks_.empty()) continue;
      const auto fitness = [&](const TrackRecord& track) {
        const bool is_fit =
            track.group == exemplar.group && !track.is_exemplar && track.traits.clarity >= kComparableClarity;
        return is_fit ? track.quality : -1;
      };
      TrackRecord& best = *std::ranges::max_element(tracks_, {}, fitness);
      best.is_exemplar = best.is_exemplar || fitness(best) >= 0;
    }
  }

  /// Returns whether any of those faces is where it was.
  bool follow_faces(const StoredScan& earlier, float least_cosine) {
    const std::vector<TrackRecord> forerunners = index_.tracks(earlier.id);
    Index faces(index_.embedder().dim);
    std::vector<int64_t> nearest(forerunners.size());
    std::iota(nearest.begin(), nearest.end(), 0);
    faces.add(nearest, vectors_of(forerunners));
    std::vector<float> scores(tracks_.size());
    nearest.resize(tracks_.size());
    faces.search(vectors_of(tracks_), scores, nearest, {.min_score = least_cosine});

    auto old_places = places_of(index_.frames(earlier.id), any_track), new_places = places_of(frames_, any_track);
    bool has_stayed = false;
    for (size_t i = 0; i < tracks_.size(); ++i) {
      if (nearest[i] == Index::kNoId) continue;
      const TrackRecord& forerunner = forerunners[nearest[i]];
      TrackRecord& heir = tracks_[i];
      take_number(forerunner, heir);
      has_stayed = has_stayed || std::ranges::count(finder_.at(old_places[forerunner.number]), heir.number) > 0;
      const double shift = heir.extent().from - forerunner.extent().from;  // The video may have been trimmed.
      for (Decision decision : forerunner.decisions) {
        if (changes_.contains(decision.change)) continue;
        if (decision.span.to != kWholeFile.to) decision.span = {decision.span.from + shift, decision.span.to + shift};
        index_.decisions().add(picture_, decision, new_places[heir.number]);
      }
    }
    replace_exemplars(forerunners);
    return has_stayed;
  }

  ScanIndex& index_;
  int64_t picture_;
  std::span<TrackRecord> tracks_;
  FrameSource frames_;
  TrackFinder finder_;
  std::set<int64_t> changes_;  ///< Whose decisions the picture has.
  std::set<int64_t> with_forerunner_;
};

float edited_face_cosine(const Pack& pack) { return std::lerp(pack.pair_threshold, 1.0F, kEditedFaceMargin); }

/// Other settings find the same face where the erased scan did not look.
void add_same_faces(std::span<const MatchedTrack> tracks, const Heirs& heirs, std::map<int64_t, int64_t>& erased) {
  std::map<int64_t, int64_t> changes;  // By cluster.
  for (const MatchedTrack& track : tracks) {
    if (erased.contains(track.number)) changes[track.cluster] = erased[track.number];
  }
  for (const MatchedTrack& track : tracks) {
    if (changes.contains(track.cluster) && !heirs.has_forerunner(track.number))
      erased.try_emplace(track.number, changes[track.cluster]);
  }
}

/// Takes the erased tracks out of `record`, and notes the places that are new, so that they stay erased for the next
/// scan. Those that reach beyond `known_until` seconds may have gone on since their places were noted.
void leave_out_erased(ScanIndex& index, const Pack& pack, const PeopleAtStart& people, int64_t picture, Heirs& heirs,
                      double known_until, ScanRecord& record) {
  const std::map<int64_t, int64_t> by_place = heirs.erased();
  const std::vector<ErasedPerson> meanwhile = index.people_erased_after(people.last_erasure);
  if (by_place.empty() && meanwhile.empty()) return;
  std::map<int64_t, int64_t> erased = by_place;
  const Roster& roster = *people.roster;
  const std::vector<MatchedTrack> matched = TrackMatcher(pack, roster, SearchMode::exact).match(record.tracks);
  add_same_faces(matched, heirs, erased);
  for (const auto& [change, lasting_id, threshold] : meanwhile) {
    std::vector<MatchedTrack> named = matched;
    name_tracks(named, {NameThreshold(pack, roster, {.threshold = threshold}), pack.pair_threshold});
    for (const MatchedTrack& track : named) {
      if (track.named() && track.person == roster.owner_of(lasting_id)) erased.try_emplace(track.number, change);
    }
  }
  const auto is_new = [&](int64_t number) {
    const TrackRecord* track = erased.contains(number) ? numbered(record.tracks, number) : nullptr;
    return track != nullptr && (!by_place.contains(number) || track->extent().to > known_until);
  };
  for (const auto& [number, boxes] : places_of([&](const FrameSink& sink) { record.replay(sink); }, is_new))
    index.decisions().add(picture, {.kind = Decision::Kind::is_erased, .change = erased[number]}, boxes);
  std::erase_if(record.tracks, [&](const TrackRecord& track) { return erased.contains(track.number); });
}

}  // namespace

void inherit(ScanIndex& index, const Pack& pack, const PeopleAtStart& people, const StoredScan& about,
             const Forerunners& forerunners, ScanRecord& record) {
  Heirs heirs(index, about.picture, record.tracks, [&](const FrameSink& sink) { record.replay(sink); });
  std::vector<StoredScan> earlier = index.scans_of(about.picture);
  for (const int64_t state : forerunners.outgrown) {
    heirs.copy_decisions(state, [](const Decision& /*any*/) { return true; });
    std::ranges::move(index.scans_of(state), std::back_inserter(earlier));
  }
  const auto is_replaced = [&](const StoredScan& scan) {
    return (scan.picture == about.picture || scan.picture == forerunners.replaced) && scan.settings == about.settings;
  };
  // A track keeps the first number that it is given, and that should be the one which the user saw.
  std::ranges::sort(earlier, {}, [&](const StoredScan& scan) { return std::pair(!is_replaced(scan), -scan.id); });
  for (const StoredScan& scan : earlier) heirs.follow_places(scan, is_replaced(scan));
  if (forerunners.overwritten != 0) heirs.follow_faces(forerunners.overwritten, edited_face_cosine(pack));

  const double known_until = !earlier.empty() && is_replaced(earlier.front()) ? earlier.front().summary.duration : -1;
  leave_out_erased(index, pack, people, about.picture, heirs, known_until, record);
}

void inherit_decisions(ScanIndex& index, const Pack& pack, int64_t overwritten, const StoredScan& scan) {
  if (!index.decisions().has_any(overwritten)) return;
  std::vector<TrackRecord> tracks = index.tracks(scan.id);
  Heirs(index, scan.picture, tracks, index.frames(scan.id)).follow_faces(overwritten, edited_face_cosine(pack));
  index.decisions().bind(scan.picture);
}

}  // namespace l1face
