// Decides which detection continues which track, from boxes alone.
#pragma once

#include <span>
#include <vector>

#include "tracking/assignment.h"
#include "tracking/motion.h"

namespace l1face::tracking {

struct Detection {
  Box box;
  bool strong = true;  ///< A weak one gets only a track that no strong one wants, and must fit it closely.
};

/// For each track, the index of its detection at `time`, or kUnassigned.
std::vector<int> associate(std::span<const Motion* const> tracks, std::span<const Detection> detections, double time);

}  // namespace l1face::tracking
