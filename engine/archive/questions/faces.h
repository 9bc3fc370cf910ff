// The faces of one scan, as every question and every change sees them.
#pragma once

#include "engine/archive/questions/matched_tracks.h"

namespace l1face {

/// A MatchedTrack that is shown, in less memory. Names says who it is, so its group can be named or merged at no cost.
struct KeptFace {
  int64_t id = 0;
  int64_t person = Index::kNoId;  ///< By its own evidence.
  int64_t group = 0;              ///< Before any merging. 0 if it is in none, or none was asked for.
  Match nearest;
  float margin = 0;  ///< By which it is `person`.
  float worth = 0;   ///< For choosing the best of several.
  float clarity = 1;
  uint32_t number = 0;
  MatchedTrack::Ruling ruling = MatchedTrack::Ruling::none;
  bool is_part = false;
  bool is_doubtful = false;  ///< If so, it is shown only with a name.

  bool is_confirmed() const { return ruling == MatchedTrack::Ruling::confirmed; }
  bool is_comparable() const { return clarity >= kComparableClarity; }
  bool awaits_group() const { return group == 0 && !is_doubtful; }
};

/// One of a face's spans.
struct Stay : Span {
  uint32_t face = 0;  ///< Its place in the file's faces.
  bool is_first = true;
};

struct FileFaces {
  FileFaces() = default;
  explicit FileFaces(std::span<const MatchedTrack> tracks);

  /// The part of the track with this number that has this moment. Null if that is not shown.
  const KeptFace* at(int64_t number, double time) const;
  /// It reads all the stays.
  std::vector<Span> spans_of(const KeptFace& face) const;

  std::vector<KeptFace> faces;  ///< By id, and so by number.
  std::vector<Stay> stays;      ///< In the order of their starts.
};

/// It lasts as long as its FileFaces.
struct PlacedFace {
  size_t place = 0;  ///< Tells its file from others.
  const KeptFace* face = nullptr;

  const KeptFace* operator->() const { return face; }
};

/// The clearest `count`, of as many different files as there are.
std::vector<PlacedFace> best_of(std::vector<PlacedFace> faces, size_t count);

}  // namespace l1face
