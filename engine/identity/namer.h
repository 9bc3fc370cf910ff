// The rules by which a track gets a name: the same for stored scans, cameras and stills.
#pragma once

#include <memory>

#include "engine/identity/nearest.h"

namespace l1face {

/// What a track's looks and surroundings have shown, whoever is enrolled.
struct TrackTraits {
  float clarity = 1;
  bool has_clear_face = true;  ///< If not, its cluster may speak for it.
  int64_t forerunner = 0;      ///< As in TrackState.

  bool operator==(const TrackTraits&) const = default;
};

/// Tracks of one stream that show the same person, enrolled or not.
struct Cluster {
  int64_t first_track = 0;
  double last_seen = 0;
  int64_t last_track = 0;         ///< The one that was seen then.
  int64_t clear_track = 0;        ///< The first with a clear face, if any has one.
  int64_t person = Index::kNoId;  ///< The first name that one of them earned well by its own score,
  int64_t named_by = 0;           ///< and that track.
  int64_t label = 0;              ///< In a running stream: its number as a stranger, from when it is first shown.
  std::vector<Match> rejected;    ///< In a running stream: whom the user said that it is not, at what score.
  std::shared_ptr<Cluster> merged_into;
};

/// What is known of one track, and what the Namer makes of that.
struct TrackIdentity {
  int64_t track = 0;
  TrackTraits traits;
  Nearest nearest = kNobody;    ///< Among the enrolled.
  bool is_confirmed = false;    ///< Whether the user said that it is the nearest.
  bool is_pooled = false;       ///< Whether it is from a video.
  bool is_provisional = false;  ///< Whether a scan would have more looks at it than there have been.
  std::shared_ptr<Cluster> cluster;
  bool is_decided = false;  ///< Clear it when any of the above changes.

  int64_t person = Index::kNoId;
  std::vector<int64_t> outranked_for;    ///< Whom another face in the same frame matched better.
  std::shared_ptr<Cluster> own_cluster;  ///< While only its surroundings have put it in another.

  bool named() const { return person != Index::kNoId; }
};

/// The cosine that a face of this clarity needs, where a clear one needs `threshold`.
float raised_for(float clarity, float threshold);

class Namer {
 public:
  Namer(const NameThreshold& threshold, float pair_threshold)
      : threshold_(threshold), pair_threshold_(pair_threshold) {}

  /// Names the tracks that are in view at one moment. Moments come in order.
  void name(std::span<TrackIdentity* const> in_view) const;
  /// Whether a little more evidence could change the answer.
  bool is_in_doubt(const TrackIdentity& identity) const;

 private:
  /// How far its score lies above what it needs, as a share of the way from there to 1.
  float excess(const TrackIdentity& identity) const;
  bool is_sure(const TrackIdentity& identity) const;
  int64_t person_for(const TrackIdentity& identity) const;

  NameThreshold threshold_;
  float pair_threshold_;
};

}  // namespace l1face
