// Matching a scan's tracks with the gallery reads their embeddings, and is slow. Naming them afterwards needs only the
// matches, at any threshold. So an index keeps those.
#pragma once

#include <l1face/naming.h>

#include <set>

#include "engine/archive/store/scan_record.h"
#include "engine/identity/namer.h"
#include "engine/vision/clarity.h"

namespace l1face {

/// A track, or those of its spans of which the user has said the same.
struct MatchedTrack {
  enum class Ruling : uint8_t {
    none,
    confirmed,
    /// Is not shown. It still speaks for the face's other appearances, so that rejecting one leaves those as they were.
    rejected,
    /// Is not someone, and so takes no name from its group.
    restricted,
  };

  int64_t id = 0;
  int64_t number = 0;
  int64_t cluster = 0;  ///< The number of one track of the scan, the same for all of this person.
  float quality = 0;
  Nearest nearest = kNobody;
  TrackTraits traits;  ///< Without its forerunner, which the cluster stands for.
  bool is_doubtful = false;
  Ruling ruling = Ruling::none;
  bool is_part = false;
  int64_t group = 0;  ///< Kept only if the user has decided it.
  std::vector<Span> spans;
  int64_t person = Index::kNoId;  ///< By its own evidence. Not kept, since it depends on the threshold.
  float margin = 0;               ///< By which it is that person, as in a Verdict.

  bool named() const { return person != Index::kNoId; }
};

/// What the decisions on a track come to, for one of its spans.
struct Rulings {
  int64_t confirmed = Index::kNoId;
  std::set<int64_t> rejected;
  bool is_no_face = false;
  int64_t group = 0;
  bool is_face = false;

  auto operator<=>(const Rulings&) const = default;
};

/// `owner_of` turns a lasting id into a person. What is said of one that is nobody's does not count.
Rulings rulings_on(const Span& span, std::span<const Decision> decisions,
                   const std::function<int64_t(int64_t)>& owner_of);

/// A row for each track.
std::vector<float> vectors_of(std::span<const TrackRecord> tracks);

class TrackMatcher {
 public:
  /// `enrolled` must outlive the matcher.
  TrackMatcher(const Pack& pack, const Enrolled& enrolled);

  /// Equal for two matchers that give the same matches. It changes as the roster grows.
  int64_t key() const;
  /// Takes one scan's tracks, and returns them in the same order.
  std::vector<MatchedTrack> match(std::span<const TrackRecord> tracks);

 private:
  std::vector<int64_t> clusters_of(std::span<const TrackRecord> tracks);
  void add_decided(const TrackRecord& track, const MatchedTrack& whole, std::vector<MatchedTrack>& matched) const;

  const Enrolled& enrolled_;
  TrackLinker linker_;
};

/// Sets each one's `person`. One that is in a group gets none unless it is beyond doubt, since the group is named as a
/// whole. Drops those that cannot be shown: the rejected, and the doubtful that have neither a name nor a group.
void name_tracks(std::vector<MatchedTrack>& tracks, const Namer& namer);

/// As docs/formats.md lays them out: the tracks, the people who are nearest to any, and the names that they have got.
std::string pack_matches(std::span<const MatchedTrack> tracks);
std::string pack_nearest_people(std::span<const MatchedTrack> tracks);
std::string pack_names(std::span<const MatchedTrack> tracks, const Roster& roster);

/// Returns nothing if `bytes` make no sense.
std::optional<std::vector<MatchedTrack>> unpack_matches(std::string_view bytes);
bool is_among_nearest(std::string_view people, int64_t person);
/// Pairs of a track's id and the lasting id of its person.
std::set<std::pair<int64_t, int64_t>> unpack_names(std::string_view bytes);

}  // namespace l1face
