// Tracks that no scan has made: a face that the user has pointed out, or the part of a track that they have split off.
// Each scan of the picture gets one, unless it has such a track by itself.
#pragma once

#include "engine/archive/store/decisions.h"

namespace l1face {

/// Members that change the index are called within a write.
class DrawnFaces {
 public:
  explicit DrawnFaces(sqlite::Database& database) : database_(database) {}

  /// Those of the picture's decisions of which any scan still has a track, in order.
  std::vector<DrawnFace> in(int64_t picture);
  /// It binds no decision.
  void add(int64_t scan, const DrawnFace& face);
  /// Gives their boxes back to the tracks that they were split from.
  void remove(int64_t change);

 private:
  void store(int64_t scan, std::span<const StoredFrame> frames, int64_t parent);
  std::vector<Span> spans_in(int64_t scan, std::span<const StoredFrame> frames, int64_t number);

  sqlite::Database& database_;
};

}  // namespace l1face
