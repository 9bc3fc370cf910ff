// Recognises someone who was on an earlier track of the same stream, by their face or else by their surroundings. It
// knows no gallery.
#pragma once

#include <map>

#include "engine/identity/likeness.h"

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
  int64_t last_track = 0;   ///< The one that was seen then.
  int64_t clear_track = 0;  ///< The first with a clear face, if any has one.
  FaceSet faces{};          ///< Of the tracks that are in it by their faces.
  int64_t label = 0;        ///< In a running stream: its number as a stranger, from when it is first shown.
  std::shared_ptr<Cluster> merged_into;
};

class TrackLinker {
 public:
  struct Linked {
    std::shared_ptr<Cluster> cluster;
    std::shared_ptr<Cluster> own_cluster;  ///< The one that has its face, if only its surroundings put it in that one.
    FaceSet face;                          ///< Empty if it cannot be compared.
  };

  TrackLinker(const Pack& pack, size_t dim) : likeness_(pack), faces_(dim) {}

  /// Puts a track that is new, or has changed, in the cluster of an earlier one of the same person, or else in its own.
  /// The caller keeps each cluster's `last_seen` and `last_track` up to date.
  std::shared_ptr<Cluster> link(int64_t track, const TrackTraits& traits, std::span<const float> embedding,
                                float quality, double first_seen);
  /// Before the tracks of another stream.
  void clear();

  /// Those that a later track could still join.
  const std::map<int64_t, Linked>& tracks() const { return tracks_; }

 private:
  void withdraw(int64_t track, Linked& linked);
  std::shared_ptr<Cluster> cluster_by_face(int64_t track, const Linked& linked, double first_seen) const;
  void link_to_forerunner(int64_t track, const TrackTraits& traits, Linked& linked, double first_seen) const;

  Likeness likeness_;
  Index faces_;  ///< Of those that can be compared.
  std::map<int64_t, Linked> tracks_;
};

/// The cluster that `cluster` has become a part of, or else itself.
std::shared_ptr<Cluster> whole_of(std::shared_ptr<Cluster> cluster);

}  // namespace l1face
