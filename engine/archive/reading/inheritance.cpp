#include "engine/archive/reading/inheritance.h"

#include <algorithm>

#include "engine/archive/questions/matched_tracks.h"
#include "engine/archive/reading/picture_edit.h"
#include "engine/vision/clarity.h"

namespace l1face {
namespace {

TrackRecord* numbered(std::span<TrackRecord> tracks, int64_t number) {
  const auto found = std::ranges::lower_bound(tracks, number, {}, &TrackRecord::number);
  return found != tracks.end() && found->number == number ? &*found : nullptr;
}

bool any_track(int64_t /*number*/) { return true; }

Decision later_by(Decision decision, double seconds) {
  if (decision.span.from != 0) decision.span.from += seconds;
  if (decision.span.to != kWholeFile.to) decision.span.to += seconds;
  return decision;
}

/// The tracks of one scan, as they take over from earlier ones.
class Heirs {
 public:
  Heirs(ScanIndex& index, int64_t picture, std::span<TrackRecord> tracks, const FrameSource& frames)
      : index_(index), picture_(picture), tracks_(tracks), frames_(frames), finder_(frames) {
    for (const Decision& known : index.decisions().in(picture)) changes_.insert(known.change);
  }

  /// For a picture whose faces are all where they were.
  void copy_decisions(int64_t from) {
    std::set<int64_t> copied;
    for (const PlacedDecision& decision : index_.decisions().in(from)) {
      if (changes_.contains(decision.change)) continue;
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
  /// moves as the others have, and so does what was drawn. It stays if the old picture cannot be told from a retagged
  /// one.
  void follow_faces(int64_t overwritten, const Pack& pack) {
    const ScannedFaces now{tracks_, places_of(frames_, any_track)};
    std::vector<Shift> shifts;
    bool has_faces_to_go_by = false;
    for (const StoredScan& earlier : index_.scans_of(overwritten)) {
      const std::vector<TrackRecord> forerunners = index_.tracks(earlier.id);
      const PictureEdit edit =
          edit_between({forerunners, places_of(index_.frames(earlier.id), any_track)}, now, finder_, pack);
      for (const auto& [number, forerunner] : edit.forerunners)
        take_over(forerunner, *numbered(tracks_, number), now.places_of(number));
      has_faces_to_go_by |= !forerunners.empty() && forerunners.front().number < kFirstDrawnNumber;
      replace_exemplars(forerunners);
      shifts.insert(shifts.end(), edit.shifts.begin(), edit.shifts.end());
    }
    if (index_.pictures().is_keyless(overwritten)) shifts.emplace_back();
    const std::vector<PlacedDecision> decisions = index_.decisions().in(overwritten);
    for (const PlacedDecision& decision : decisions) {
      if (changes_.contains(decision.change)) continue;
      if (decision.kind == Decision::Kind::is_erased) {
        move_erasure(decision, shifts);
      } else if (!shifts.empty()) {
        move_drawing(decision, decisions, shifts.front());
      } else if (!has_faces_to_go_by) {
        keep_hidden(decision);
      }
    }
  }

  /// The change that has erased each track's place, by its number. One that is to be split is erased after that.
  std::map<int64_t, int64_t> erased() {
    std::map<int64_t, int64_t> changes;
    std::set<int64_t> split;
    for (const PlacedDecision& decision : index_.decisions().in(picture_)) {
      if (decision.kind == Decision::Kind::is_apart)
        std::ranges::copy(finder_.at(decision.boxes), std::inserter(split, split.end()));
      if (decision.kind != Decision::Kind::is_erased) continue;
      for (const int64_t number : finder_.at(decision.boxes)) changes[number] = decision.change;
    }
    for (const int64_t number : split) changes.erase(number);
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

  void take_over(const PictureEdit::Forerunner& forerunner, TrackRecord& heir, std::string_view places) {
    take_number(*forerunner.track, heir);
    for (const Decision& decision : forerunner.track->decisions) {
      if (!changes_.contains(decision.change) && !decision.makes_a_track())
        index_.decisions().add(picture_, later_by(decision, forerunner.seconds), places);
    }
  }

  /// An area, a split or a drawn face, or what was said of those. A face that is found there now must match by itself.
  void move_drawing(const PlacedDecision& decision, std::span<const PlacedDecision> all, const Shift& shift) {
    constexpr double kMost = 0.5;
    const std::string places = shifted(decision.boxes, shift);
    const auto is_about = [&](const PlacedDecision& drawn) {
      return drawn.makes_a_track() && !decision.is_about_masks() && share_on(decision.boxes, drawn.boxes) > kMost &&
             (drawn.kind == Decision::Kind::is_apart || finder_.at(places).empty());
    };
    if (decision.kind == Decision::Kind::is_masked || std::ranges::any_of(all, is_about))
      index_.decisions().add(picture_, later_by(decision, shift.seconds), places);
  }

  /// Where nothing tells an edit from another picture, no name is passed on, but no more is shown than before.
  void keep_hidden(const PlacedDecision& decision) {
    if (decision.kind == Decision::Kind::is_masked || decision.kind == Decision::Kind::is_face)
      index_.decisions().add(picture_, decision, decision.boxes);
  }

  /// It never lands on a face that was kept, and prefers one that is new to an empty place.
  void move_erasure(const PlacedDecision& erasure, std::span<const Shift> shifts) {
    std::optional<std::string> chosen;
    for (const Shift& shift : shifts) {
      std::string places = shifted(erasure.boxes, shift);
      const std::vector<int64_t> there = finder_.at(places);
      if (std::ranges::any_of(there, [&](int64_t number) { return has_forerunner(number); })) continue;
      if (!chosen || !there.empty()) chosen = std::move(places);
      if (!there.empty()) break;
    }
    if (chosen) index_.decisions().add(picture_, erasure, *chosen);
  }

  ScanIndex& index_;
  int64_t picture_;
  std::span<TrackRecord> tracks_;
  FrameSource frames_;
  TrackFinder finder_;
  std::set<int64_t> changes_;  ///< Whose decisions the picture has.
  std::set<int64_t> with_forerunner_;
};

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
  const Enrolled enrolled(pack, roster, SearchMode::exact);
  const std::vector<MatchedTrack> matched = TrackMatcher(pack, enrolled).match(record.tracks);
  add_same_faces(matched, heirs, erased);
  for (const auto& [change, lasting_id, threshold] : meanwhile) {
    std::vector<MatchedTrack> named = matched;
    name_tracks(named, {pack, roster, {.threshold = threshold}});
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
    heirs.copy_decisions(state);
    std::ranges::move(index.scans_of(state), std::back_inserter(earlier));
  }
  const auto is_replaced = [&](const StoredScan& scan) {
    return (scan.picture == about.picture || scan.picture == forerunners.replaced) && scan.settings == about.settings;
  };
  // A track keeps the first number that it is given, and that should be the one which the user saw.
  std::ranges::sort(earlier, {}, [&](const StoredScan& scan) { return std::pair(!is_replaced(scan), -scan.id); });
  for (const StoredScan& scan : earlier) heirs.follow_places(scan, is_replaced(scan));
  if (forerunners.overwritten != 0) heirs.follow_faces(forerunners.overwritten, pack);

  const double known_until = !earlier.empty() && is_replaced(earlier.front()) ? earlier.front().summary.duration : -1;
  leave_out_erased(index, pack, people, about.picture, heirs, known_until, record);
}

void inherit_decisions(ScanIndex& index, const Pack& pack, int64_t overwritten, const StoredScan& scan) {
  if (!index.decisions().has_any(overwritten)) return;
  std::vector<TrackRecord> tracks = index.tracks(scan.id);
  Heirs(index, scan.picture, tracks, index.frames(scan.id)).follow_faces(overwritten, pack);
  index.decisions().bind(scan.picture);
}

}  // namespace l1face
