#include "engine/archive/questions/matched_tracks.h"

#include <algorithm>
#include <cmath>

#include "engine/core/vectors.h"
#include "engine/storage/packing.h"

namespace l1face {
namespace {
using Ruling = MatchedTrack::Ruling;

/// Goes up when the same tracks and gallery would give other matches, or their layout changes.
constexpr uint64_t kMatchesVersion = 5;

struct PackedMatch {
  int64_t id;
  int64_t person;
  int64_t group;
  uint32_t number;
  uint32_t cluster;
  float score;
  float likeness;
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
    if (decision.kind == is_face) std::tie(rulings.is_face, rulings.is_no_face) = std::pair(true, false);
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

TrackMatcher::TrackMatcher(const Pack& pack, const Enrolled& enrolled)
    : enrolled_(enrolled), linker_(pack, enrolled.roster().index().dim()) {}

int64_t TrackMatcher::key() const {
  const uint64_t method = kMatchesVersion << 1 | static_cast<uint64_t>(enrolled_.mode());
  return static_cast<int64_t>((enrolled_.likeness().digest() + method) * kChecksumMixer ^ enrolled_.roster().digest());
}

std::vector<int64_t> TrackMatcher::clusters_of(std::span<const TrackRecord> tracks) {
  std::vector<int64_t> numbers(tracks.size());
  std::ranges::transform(tracks, numbers.begin(), &TrackRecord::number);
  if (const bool is_photo = tracks.empty() || tracks.back().extent().to == 0; is_photo) return numbers;
  linker_.clear();
  std::vector<std::shared_ptr<Cluster>> clusters;
  for (const TrackRecord& track : tracks) {
    clusters.push_back(linker_.link(track.number, track.traits, track.vector, track.quality, track.extent().from));
    if (!track.is_doubtful) clusters.back()->last_seen = last_moment(track.extent());
  }
  std::ranges::transform(clusters, numbers.begin(), [](const auto& cluster) { return whole_of(cluster)->first_track; });
  return numbers;
}

std::vector<MatchedTrack> TrackMatcher::match(std::span<const TrackRecord> tracks) {
  const std::vector<Neighbour> found = enrolled_.search(vectors_of(tracks), 1);
  const std::vector<int64_t> clusters = clusters_of(tracks);
  std::vector<MatchedTrack> matched;
  for (size_t i = 0; i < tracks.size(); ++i) {
    const TrackRecord& track = tracks[i];
    const MatchedTrack whole{track.id,
                             track.number,
                             clusters[i],
                             track.quality,
                             enrolled_.rate(found[i], track.vector, track.traits.clarity),
                             {track.traits.clarity, track.traits.has_clear_face},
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
    parts[rulings_on(span, track.decisions, [&](int64_t id) { return enrolled_.roster().owner_of(id); })].push_back(
        span);
  for (const auto& rulings_and_spans : parts) {
    const Rulings& rulings = rulings_and_spans.first;
    MatchedTrack part = whole;
    part.is_part = parts.size() > 1;
    part.is_doubtful = whole.is_doubtful && !rulings.is_face;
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
        part.nearest = enrolled_.nearest(track.vector, track.traits.clarity,
                                         std::vector(rulings.rejected.begin(), rulings.rejected.end()));
      } else if (whole.nearest.id != rulings.confirmed) {
        part.nearest = {{rulings.confirmed, 0}};  // They may have no template.
        for (const std::vector<float>& unit : enrolled_.roster().templates_of(rulings.confirmed))
          part.nearest.score = std::max(part.nearest.score, dot(unit, track.vector));
      }
    }
    matched.push_back(std::move(part));
  }
}

void name_tracks(std::vector<MatchedTrack>& tracks, const Namer& namer) {
  struct Shared {
    Verdict best;
    int64_t group = 0;
  };
  // Each in the place of the track that the cluster is numbered by.
  std::vector<Shared> clusters(tracks.size() + 1);
  const auto cluster_of = [&](const MatchedTrack& track) -> Shared& {
    return clusters[std::ranges::lower_bound(tracks, track.cluster, {}, &MatchedTrack::number) - tracks.begin()];
  };
  std::vector<Subject> subjects(tracks.size());
  for (size_t i = 0; const MatchedTrack& track : tracks) {
    const Verdict own = subjects[i++].verdict = track.ruling == Ruling::confirmed
                                                    ? Verdict::confirmed(track.nearest.id)
                                                    : namer.by_itself(track.nearest, track.traits.clarity);
    Shared& cluster = cluster_of(track);
    if (own.margin > cluster.best.margin) cluster.best = own;
    if (cluster.group == 0 && track.ruling == Ruling::none) cluster.group = track.group;
  }
  for (size_t i = 0; MatchedTrack & track : tracks) {
    Verdict& verdict = subjects[i++].verdict;
    const Shared& cluster = cluster_of(track);
    if (track.is_doubtful && track.group == 0) track.group = cluster.group;
    const bool is_left_to_group = track.group != 0 && !namer.goes_by_cosine();
    const bool agrees = !track.traits.has_clear_face || track.nearest.id == cluster.best.person;
    if (verdict.margin < 0 && !is_left_to_group && agrees) verdict = {cluster.best.sure(), 0};
    const float needed = is_left_to_group && track.traits.clarity >= kComparableClarity ? kBeyondDoubt : 0;
    if (verdict.margin < needed || track.ruling == Ruling::rejected) verdict = {};
  }
  const auto in_view = [&](size_t i) {
    std::vector<InView> times;
    for (const Span& span : tracks[i].spans) times.push_back({0, span});
    return times;
  };
  namer.name(subjects, {in_view});

  for (size_t i = 0; i < tracks.size(); ++i)
    std::tie(tracks[i].person, tracks[i].margin) = std::pair(subjects[i].verdict.sure(), subjects[i].verdict.margin);
  std::erase_if(tracks, [](const MatchedTrack& track) {
    return track.ruling == Ruling::rejected || (track.is_doubtful && !track.named() && track.group == 0);
  });
}

std::string pack_matches(std::span<const MatchedTrack> tracks) {
  std::string bytes;
  for (const MatchedTrack& track : tracks) {
    put_value(
        PackedMatch{track.id, track.nearest.id, track.group, static_cast<uint32_t>(track.number),
                    static_cast<uint32_t>(track.cluster), track.nearest.score, track.nearest.likeness, track.quality,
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
        !std::isfinite(packed.score + packed.likeness + packed.quality + packed.clarity))
      return std::nullopt;
    MatchedTrack& track = tracks.emplace_back(MatchedTrack{packed.id,
                                                           packed.number,
                                                           packed.cluster,
                                                           packed.quality,
                                                           {{packed.person, packed.score}, packed.likeness},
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
