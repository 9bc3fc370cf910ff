// Recognises a face that was on an earlier track of the same stream. It knows no gallery.
#pragma once

#include <map>

#include "engine/identity/namer.h"

namespace l1face {

class TrackLinker {
 public:
  TrackLinker(size_t dim, float same_face) : same_face_(same_face), tracks_(dim) {}

  /// Puts a track that is new, or whose embedding has changed, in the cluster of an earlier one with the same face, or
  /// else in its own. The caller keeps each cluster's `last_seen` up to date.
  void link(TrackIdentity& identity, std::span<const float> embedding, double first_seen);
  /// Before the tracks of another stream.
  void clear();

  /// The clusters that a later track could still join, by track.
  const std::map<int64_t, std::shared_ptr<Cluster>>& clusters() const { return clusters_; }

 private:
  float same_face_;
  Index tracks_;  ///< The embeddings of the latest ones.
  std::map<int64_t, std::shared_ptr<Cluster>> clusters_;
};

}  // namespace l1face
