#include "engine/archive/questions/matched_tracks.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "engine/identity/thresholds.h"
#include "engine/storage/packing.h"

namespace l1face {
namespace {
using Ruling = MatchedTrack::Ruling;

/// Goes up when the same tracks and gallery would give other matches, or their layout changes.
constexpr uint64_t kMatchesVersion = 4;

struct PackedMatch {
  int64_t id;
  int64_t person;
  int64_t group;
  uint32_t number;
  uint32_t cluster;
  float score;
  float cohort;
  float quality;
  float clarity;
  uint32_t spans;
  uint8_t ruling;
  uint8_t is_part;
  uint8_t is_doubtful;
  uint8_t has_clear_face;
};

static_assert(sizeof(PackedMatch) == 56);

/// A track's last frame goes off as the next one's first comes on. A photo's tracks all take no time.
double last_moment(const Span& span) { return std::nextafter(span.to, span.from); }

}  // namespace

Rulings rulings_on(const Span& span, std::span<const Decision> decisions,
                   const std::function<int64_t(int64_t)>& owner_of) {
  using enum Decision::Kind;
  Rulings rulings;
  for (const Decision& decision : decisions) {
    if (!overlap(span, decision.span)) continue;
    const bool is_about_person = decision.kind == is_person || decision.kind == is_not_person;
    const int64_t person = is_about_person ? owner_of(decision.other) : Index::kNoId;
    if (decision.kind == is_no_face) rulings.is_no_face = true;
    if (decision.kind == is_stranger) rulings.group = decision.other;
    if (person == Index::kNoId) continue;
    if (decision.kind == is_person) {
      rulings.confirmed = person;
      rulings.rejected.erase(person);
    } else {
      rulings.rejected.insert(person);
      if (rulings.confirmed == person) rulings.confirmed = Index::kNoId;
    }
  }
  return rulings;
}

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
    if (track.decisions.empty()) {
      matched.emplace_back(whole).spans = track.spans;
    } else {
      add_decided(track, whole, matched);
    }
  }
  return matched;
}

void TrackMatcher::add_decided(const TrackRecord& track, const MatchedTrack& whole,
                               std::vector<MatchedTrack>& matched) const {
  std::map<Rulings, std::vector<Span>> parts;
  for (const Span& span : track.spans)
    parts[rulings_on(span, track.decisions, [&](int64_t id) { return roster_.owner_of(id); })].push_back(span);
  for (const auto& rulings_and_spans : parts) {
    const Rulings& rulings = rulings_and_spans.first;
    MatchedTrack part = whole;
    part.is_part = parts.size() > 1;
    part.group = rulings.group;
    part.spans = rulings_and_spans.second;
    if (rulings.is_no_face) {
      part.nearest = kNobody;
      part.ruling = Ruling::rejected;
    } else if (rulings.confirmed != Index::kNoId || !rulings.rejected.empty()) {
      part.traits.has_clear_face = true;  // What the user has said outvotes its cluster.
      if (rulings.rejected.contains(whole.nearest.id)) matched.emplace_back(part).ruling = Ruling::rejected;
      part.ruling = rulings.confirmed != Index::kNoId ? Ruling::confirmed : Ruling::restricted;
      if (part.ruling == Ruling::restricted) {
        part.nearest = nearest_person(roster_, track.vector, mode_, rulings.rejected.size(),
                                      [&](const Match& match) { return rulings.rejected.contains(match.id); });
      } else if (whole.nearest.id != rulings.confirmed) {
        const std::vector<Match> everyone = roster_.index().search_above(track.vector, -2);
        const auto own = std::ranges::find(everyone, rulings.confirmed, &Match::id);  // They may have no template.
        part.nearest = {{rulings.confirmed, own != everyone.end() ? own->score : 0}};
      }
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
    put_value(
        PackedMatch{track.id, track.nearest.id, track.group, static_cast<uint32_t>(track.number),
                    static_cast<uint32_t>(track.cluster), track.nearest.score, track.nearest.cohort, track.quality,
                    track.traits.clarity, static_cast<uint32_t>(track.spans.size()), static_cast<uint8_t>(track.ruling),
                    track.is_part, track.is_doubtful, track.traits.has_clear_face},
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
                                                           packed.is_part != 0,
                                                           packed.group,
                                                           std::vector<Span>(packed.spans)});
    for (Span& span : track.spans) take_value(bytes, span);
    if (!are_sound(track.spans)) return std::nullopt;
  }
  return bytes.empty() ? std::optional(std::move(tracks)) : std::nullopt;
}

std::string pack_nearest_people(std::span<const MatchedTrack> tracks) {
  std::set<int64_t> people;
  for (const MatchedTrack& track : tracks) people.insert(track.nearest.id);
  std::string bytes;
  for (const int64_t person : people) put_value(person, bytes);
  return bytes;
}

bool is_among_nearest(std::string_view people, int64_t person) {
  for (int64_t nearest = 0; take_value(people, nearest);) {
    if (nearest == person) return true;
  }
  return false;
}

std::string pack_names(std::span<const MatchedTrack> tracks, const Roster& roster) {
  std::string bytes;
  for (const MatchedTrack& track : tracks) {
    if (track.named()) put_value(std::array{track.id, roster.lasting_id(track.person)}, bytes);
  }
  return bytes;
}

std::set<std::pair<int64_t, int64_t>> unpack_names(std::string_view bytes) {
  std::set<std::pair<int64_t, int64_t>> names;
  for (std::array<int64_t, 2> pair{}; take_value(bytes, pair);) names.emplace(pair[0], pair[1]);
  return names;
}

}  // namespace l1face
