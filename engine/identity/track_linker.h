// Recognises someone who was on an earlier track of the same stream, by their face or else by their surroundings. It
// knows no gallery.
#pragma once

#include <map>

#include "engine/identity/namer.h"

namespace l1face {

class TrackLinker {
 public:
  struct Linked {
    std::shared_ptr<Cluster> cluster;
    float clarity = 0;
  };

  TrackLinker(size_t dim, float same_face) : same_face_(same_face), faces_(dim) {}

  /// Puts a track that is new, or has changed, in the cluster of an earlier one of the same person, or else in its own.
  /// The caller keeps each cluster's `last_seen` and `last_track` up to date.
  void link(TrackIdentity& identity, std::span<const float> embedding, double first_seen);
  /// Before the tracks of another stream.
  void clear();

  /// Those that a later track could still join.
  const std::map<int64_t, Linked>& tracks() const { return tracks_; }

 private:
  std::shared_ptr<Cluster> cluster_by_face(const TrackIdentity& identity, std::span<const float> embedding,
                                           double first_seen) const;
  void link_to_forerunner(TrackIdentity& identity, double first_seen) const;

  float same_face_;
  Index faces_;  ///< The embeddings of those that can be compared.
  std::map<int64_t, Linked> tracks_;
};

/// The cluster that `cluster` has become a part of, or else itself.
std::shared_ptr<Cluster> whole_of(std::shared_ptr<Cluster> cluster);

}  // namespace l1face
