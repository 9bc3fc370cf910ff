// The matches that naming and grouping came close to making, for the user to decide.
#pragma once

#include <l1face/findings.h>

#include "engine/archive/catalogue.h"

namespace l1face {

/// The likeliest first. The catalogue's tracks must have been grouped.
std::vector<Suggestion> suggestions_in(Catalogue& catalogue, std::span<const int64_t> scans,
                                       const ProgressSink& progress);

}  // namespace l1face
