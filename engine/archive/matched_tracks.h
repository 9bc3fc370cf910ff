// Matching a scan's tracks with the gallery reads their embeddings, and is slow. Naming them afterwards needs only the
// matches, at any threshold. So an index keeps those.
#pragma once

#include <l1face/naming.h>

#include "engine/archive/scan_record.h"
#include "engine/identity/track_linker.h"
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
  std::vector<Span> spans;

  // Not kept, since they depend on the threshold and on other files.
  int64_t person = Index::kNoId;
  int64_t group = 0;
  bool is_named_by_group = false;

  bool named() const { return person != Index::kNoId; }
  bool is_comparable() const { return traits.clarity >= kComparableClarity; }
  /// For choosing the best of several.
  float worth() const { return quality * (kComparableClarity + traits.clarity); }
};

/// A row for each track.
std::vector<float> vectors_of(std::span<const TrackRecord> tracks);

class TrackMatcher {
 public:
  /// `roster` must outlive the matcher.
  TrackMatcher(const Pack& pack, const Roster& roster, SearchMode mode);

  /// Equal for two matchers that give the same matches. It changes as the roster grows.
  int64_t key() const;
  /// Takes one scan's tracks, and returns them in the same order.
  std::vector<MatchedTrack> match(std::span<const TrackRecord> tracks);

 private:
  std::vector<int64_t> clusters_of(std::span<const TrackRecord> tracks);
  void add_corrected(const TrackRecord& track, const MatchedTrack& whole, std::vector<MatchedTrack>& matched) const;

  const Roster& roster_;
  SearchMode mode_;
  float same_face_;
  TrackLinker linker_;
};

/// Sets each one's `person`, and drops those that are not shown: the rejected, and the doubtful that have no name.
void name_tracks(std::vector<MatchedTrack>& tracks, const Namer& namer);

/// As docs/formats.md lays them out.
std::string pack_matches(std::span<const MatchedTrack> tracks);
/// Returns nothing if `bytes` make no sense.
std::optional<std::vector<MatchedTrack>> unpack_matches(std::string_view bytes);
/// False only if `person` is surely the nearest for none of them. It is much faster than unpacking.
bool may_match(std::string_view bytes, int64_t person);

}  // namespace l1face
