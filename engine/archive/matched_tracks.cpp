#include "engine/archive/matched_tracks.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "engine/identity/thresholds.h"
#include "engine/storage/packing.h"

namespace l1face {
namespace {
using Ruling = MatchedTrack::Ruling;

/// Goes up when the same tracks and gallery would give other matches, or their layout changes.
constexpr uint64_t kMatchesVersion = 3;

struct PackedMatch {
  int64_t id;
  int64_t person;
  uint32_t number;
  uint32_t cluster;
  float score;
  float cohort;
  float quality;
  float clarity;
  uint32_t spans;
  uint16_t ruling;
  uint8_t is_doubtful;
  uint8_t has_clear_face;
};

static_assert(sizeof(PackedMatch) == 48);

/// A track's last frame goes off as the next one's first comes on. A photo's tracks all take no time.
double last_moment(const Span& span) { return std::nextafter(span.to, span.from); }

/// What the user has said of one span: for each person, whether it is them.
std::map<int64_t, bool> rulings_on(const Span& span, std::vector<Correction> corrections, const Roster& roster) {
  std::ranges::sort(corrections, std::greater(), [](const Correction& it) { return it.span.to - it.span.from; });
  std::map<int64_t, bool> rulings;
  for (const Correction& correction : corrections) {
    if (!overlap(span, correction.span)) continue;
    for (const int64_t person : roster.owners_of({&correction.mark, 1})) rulings[person] = correction.confirms;
  }
  return rulings;
}

}  // namespace

std::vector<float> vectors_of(std::span<const TrackRecord> tracks) {
  std::vector<float> vectors;
  vectors.reserve(tracks.empty() ? 0 : tracks.size() * tracks.front().vector.size());
  for (const TrackRecord& track : tracks) vectors.insert(vectors.end(), track.vector.begin(), track.vector.end());
  return vectors;
}

TrackMatcher::TrackMatcher(const Pack& pack, const Roster& roster, SearchMode mode)
    : roster_(roster), mode_(mode), same_face_(same_face_threshold(pack)), linker_(roster.index().dim(), same_face_) {}

int64_t TrackMatcher::key() const {
  const uint64_t same_face = std::bit_cast<uint32_t>(same_face_);
  return static_cast<int64_t>(roster_.digest() ^
                              (same_face << 32 | kMatchesVersion << 1 | static_cast<uint64_t>(mode_)));
}

std::vector<int64_t> TrackMatcher::clusters_of(std::span<const TrackRecord> tracks) {
  std::vector<int64_t> numbers(tracks.size());
  std::ranges::transform(tracks, numbers.begin(), &TrackRecord::number);
  if (const bool is_photo = tracks.empty() || tracks.back().extent().to == 0; is_photo) return numbers;
  linker_.clear();
  std::vector<std::shared_ptr<Cluster>> clusters;
  for (const TrackRecord& track : tracks) {
    TrackIdentity identity{track.number, track.traits};
    linker_.link(identity, track.vector, track.extent().from);
    if (!track.is_doubtful) identity.cluster->last_seen = last_moment(track.extent());
    clusters.push_back(identity.cluster);
  }
  std::ranges::transform(clusters, numbers.begin(), [](const auto& cluster) { return whole_of(cluster)->first_track; });
  return numbers;
}

std::vector<MatchedTrack> TrackMatcher::match(std::span<const TrackRecord> tracks) {
  const Rankings found(roster_, vectors_of(tracks), 1, mode_);
  const std::vector<int64_t> clusters = clusters_of(tracks);
  std::vector<MatchedTrack> matched;
  for (size_t i = 0; i < tracks.size(); ++i) {
    const TrackRecord& track = tracks[i];
    const MatchedTrack whole{track.id,         track.number,     clusters[i],
                             track.quality,    found.nearest(i), {track.traits.clarity, track.traits.has_clear_face},
                             track.is_doubtful};
    if (track.corrections.empty()) {
      matched.emplace_back(whole).spans = track.spans;
    } else if (std::ranges::count(track.corrections, kNoFaceMark, &Correction::mark) != 0) {
      MatchedTrack& dismissed = matched.emplace_back(whole);
      dismissed.nearest = kNobody;
      dismissed.ruling = Ruling::rejected;
      dismissed.spans = track.spans;
    } else {
      add_corrected(track, whole, matched);
    }
  }
  return matched;
}

void TrackMatcher::add_corrected(const TrackRecord& track, const MatchedTrack& whole,
                                 std::vector<MatchedTrack>& matched) const {
  std::map<std::map<int64_t, bool>, std::vector<Span>> parts;
  for (const Span& span : track.spans) parts[rulings_on(span, track.corrections, roster_)].push_back(span);
  for (const auto& part_and_rulings : parts) {
    const std::map<int64_t, bool>& rulings = part_and_rulings.first;
    const auto is_said = [&](int64_t person, bool confirms) {
      return rulings.contains(person) && rulings.at(person) == confirms;
    };
    MatchedTrack part = whole;
    part.spans = part_and_rulings.second;
    if (!rulings.empty()) part.traits.has_clear_face = true;  // What the user has said outvotes its cluster.
    if (is_said(whole.nearest.id, false)) matched.emplace_back(part).ruling = Ruling::rejected;
    if (std::ranges::any_of(rulings, [](const auto& ruling) { return ruling.second; })) {
      part.ruling = Ruling::confirmed;
      const std::vector<Match> everyone = roster_.index().search_above(track.vector, -2);
      part.nearest = {*std::ranges::find_if(everyone, [&](const Match& match) { return is_said(match.id, true); })};
    } else {
      part.ruling = rulings.empty() ? Ruling::none : Ruling::restricted;
      part.nearest = nearest_person(roster_, track.vector, mode_, rulings.size(),
                                    [&](const Match& match) { return is_said(match.id, false); });
    }
    matched.push_back(std::move(part));
  }
}

namespace {

struct TrackSpan {
  Span span;
  size_t track;
};

/// Lets the namer see who is in view whenever someone comes. `spans` are in the order of their starts.
void name_in_order(std::span<const TrackSpan> spans, std::span<const MatchedTrack> tracks,
                   std::span<TrackIdentity> identities, const Namer& namer) {
  std::vector<TrackSpan> present;
  std::vector<TrackIdentity*> in_view;
  for (auto next = spans.begin(); next != spans.end();) {
    const double now = next->span.from;
    std::erase_if(present, [&](const TrackSpan& seen) { return last_moment(seen.span) < now; });
    for (; next != spans.end() && next->span.from == now; ++next) {
      if (tracks[next->track].ruling == Ruling::rejected) {
        namer.name(std::array{&identities[next->track]});  // By itself, so it takes the name from nobody.
      } else {
        present.push_back(*next);
      }
    }
    in_view.clear();
    for (const TrackSpan& seen : present) in_view.push_back(&identities[seen.track]);
    namer.name(in_view);
  }
}

}  // namespace

void name_tracks(std::vector<MatchedTrack>& tracks, const Namer& namer) {
  std::vector<TrackSpan> spans;
  spans.reserve(tracks.size());
  std::vector<TrackIdentity> identities;
  identities.reserve(tracks.size());
  // One allocation for all, each in the place of the track that it is numbered by.
  const auto clusters = std::make_shared<std::vector<Cluster>>(tracks.size() + 1);
  for (const MatchedTrack& track : tracks) {
    for (const Span& span : track.spans) spans.push_back({span, identities.size()});
    const auto place = std::ranges::lower_bound(tracks, track.cluster, {}, &MatchedTrack::number) - tracks.begin();
    // The parts of one track count as tracks of their own, so that each can speak for the next.
    identities.push_back({.track = std::ssize(identities) + 1,
                          .traits = track.traits,
                          .nearest = track.nearest,
                          .is_confirmed = track.ruling == Ruling::confirmed,
                          .is_pooled = track.spans.back().to > 0,
                          .cluster = {clusters, &(*clusters)[place]}});
  }
  std::ranges::sort(spans, {}, [](const TrackSpan& seen) { return std::pair(seen.span.from, seen.track); });
  name_in_order(spans, tracks, identities, namer);
  // A name that was earned later speaks for earlier tracks too.
  for (TrackIdentity& identity : identities)
    identity.is_decided = identity.named() || identity.cluster->person == Index::kNoId;
  if (!std::ranges::all_of(identities, &TrackIdentity::is_decided)) name_in_order(spans, tracks, identities, namer);

  for (size_t i = 0; i < tracks.size(); ++i) tracks[i].person = identities[i].person;
  std::erase_if(tracks, [](const MatchedTrack& track) {
    return track.ruling == Ruling::rejected || (track.is_doubtful && !track.named());
  });
}

std::string pack_matches(std::span<const MatchedTrack> tracks) {
  std::string bytes;
  for (const MatchedTrack& track : tracks) {
    put_value(PackedMatch{track.id, track.nearest.id, static_cast<uint32_t>(track.number),
                          static_cast<uint32_t>(track.cluster), track.nearest.score, track.nearest.cohort,
                          track.quality, track.traits.clarity, static_cast<uint32_t>(track.spans.size()),
                          static_cast<uint16_t>(track.ruling), track.is_doubtful, track.traits.has_clear_face},
              bytes);
    for (const Span& span : track.spans) put_value(span, bytes);
  }
  return bytes;
}

std::optional<std::vector<MatchedTrack>> unpack_matches(std::string_view bytes) {
  std::vector<MatchedTrack> tracks;
  tracks.reserve(bytes.size() / (sizeof(PackedMatch) + sizeof(Span)));
  for (PackedMatch packed{}; take_value(bytes, packed);) {
    if (packed.spans > bytes.size() / sizeof(Span) ||
        !std::isfinite(packed.score + packed.cohort + packed.quality + packed.clarity))
      return std::nullopt;
    MatchedTrack& track = tracks.emplace_back(MatchedTrack{packed.id,
                                                           packed.number,
                                                           packed.cluster,
                                                           packed.quality,
                                                           {{packed.person, packed.score}, packed.cohort},
                                                           {packed.clarity, packed.has_clear_face != 0},
                                                           packed.is_doubtful != 0,
                                                           static_cast<Ruling>(packed.ruling),
                                                           std::vector<Span>(packed.spans)});
    for (Span& span : track.spans) take_value(bytes, span);
    if (!are_sound(track.spans)) return std::nullopt;
  }
  return bytes.empty() ? std::optional(std::move(tracks)) : std::nullopt;
}

bool may_match(std::string_view bytes, int64_t person) {
  for (PackedMatch packed{}; take_value(bytes, packed); bytes.remove_prefix(packed.spans * sizeof(Span))) {
    if (packed.person == person || packed.spans > bytes.size() / sizeof(Span)) return true;
  }
  return !bytes.empty();
}

}  // namespace l1face
