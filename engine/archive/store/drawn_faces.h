// Tracks that no scan has made: a face that the user has pointed out, or the part of a track that they have split off.
// Each scan of the picture gets one, wherever it has no such track by itself.
#pragma once

#include "engine/archive/store/decisions.h"

namespace l1face {

/// Members that change the index are called within a write.
class DrawnFaces {
 public:
  explicit DrawnFaces(sqlite::Database& database) : database_(database) {}

  /// It binds no decision.
  void add(int64_t scan, const DrawnFace& face);
  /// Gives their boxes back to the tracks that they were split from. Throws if more has been said of such a part.
  void remove(int64_t change);

 private:
  void store(int64_t scan, std::span<const StoredFrame> frames, int64_t parent);
  std::vector<Span> spans_in(int64_t scan, std::span<const StoredFrame> frames, int64_t number);

  sqlite::Database& database_;
};

}  // namespace l1face
