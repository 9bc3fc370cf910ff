// The matches that naming and grouping came close to making, for the user to decide.
#pragma once

#include "engine/archive/questions/catalogue.h"
#include "engine/archive/questions/overview.h"

namespace l1face {

struct NearMiss {
  int64_t stranger = 0;
  Who other;  ///< Someone enrolled, or a stranger who is seen more.
  float score = 0;
  float margin = 0;  ///< As in a Verdict.
};

/// The likeliest first, without those that the user has declined. It reads the groups' exemplars.
std::vector<NearMiss> near_misses(const Overview& overview, Catalogue& catalogue);

}  // namespace l1face
