// The matches that naming and grouping came close to making, for the user to decide.
#pragma once

#include <l1face/findings.h>

#include "engine/archive/catalogue.h"

namespace l1face {

/// Only so many of the most seen strangers are asked about, since the time goes as the square.
inline constexpr size_t kMostStrangersAsked = 5000;

/// What a group's unnamed tracks have shown.
struct Stranger {
  int64_t number = 0;
  double seconds = 0;
  int64_t best_track = 0;
  float best_worth = -1;
  Match nearest{Index::kNoId, -1};
  FaceSet faces;  ///< With nothing but `in_view`.
};

/// The likeliest first, without those that the user has declined. The catalogue's tracks must have been grouped.
std::vector<Suggestion> suggestions_in(Catalogue& catalogue, std::span<const int64_t> scans,
                                       const ProgressSink& progress);
/// The same for these strangers, who come the most seen first.
std::vector<Suggestion> suggestions_among(Catalogue& catalogue, std::vector<Stranger> strangers);

}  // namespace l1face
