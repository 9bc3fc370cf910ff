// Compares the scans of two pictures that lay at one path, to tell an edit from another picture under the same name.
#pragma once

#include "engine/archive/store/places.h"
#include "models/pack_file.h"

namespace l1face {

struct ScannedFaces {
  std::string_view places_of(int64_t number) const;

  std::span<const TrackRecord> tracks;    ///< By number.
  std::map<int64_t, std::string> places;  ///< By number.
};

/// Both are empty for another picture.
struct PictureEdit {
  struct Forerunner {
    const TrackRecord* track;
    double seconds;  ///< To add to its times.
  };

  std::map<int64_t, Forerunner> forerunners;  ///< By the numbers of the later tracks that still show their faces.
  std::vector<Shift> shifts;                  ///< Those that take the most faces to where they are now.
};

/// `finder` is of the later scan.
PictureEdit edit_between(const ScannedFaces& earlier, const ScannedFaces& later, TrackFinder& finder, const Pack& pack);

}  // namespace l1face
