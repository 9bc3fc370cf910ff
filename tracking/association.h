// Decides which detection continues which track, from their motion and, where the caller has pixels, their looks.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "tracking/assignment.h"
#include "tracking/motion.h"

namespace l1face::tracking {

struct Detection {
  Box box;
  bool strong = true;  ///< A weak one gets only a track that no strong one wants, and must fit it closely.
};

/// A cheap correlation of two pictures: above 0.9 for one face in neighbouring frames, about 0.5 between strangers.
using Likeness = std::function<float(size_t track, size_t detection)>;

/// For each track, the index of its detection at `time`, or kUnassigned.
/// `likeness` is asked only about pairs that overlap enough. It chooses among them, and neither adds nor forbids one.
std::vector<int> associate(std::span<const Motion* const> tracks, std::span<const Detection> detections, double time,
                           const Likeness& likeness = {});

}  // namespace l1face::tracking
