// The boxes that a report's viewer draws. A box in every frame would outweigh all else, so it keeps the corners of each
// track's path, and the viewer moves between them.
#pragma once

#include <l1face/findings.h>

namespace l1face {

struct PathPoint {
  size_t subject = 0;
  double time = 0;
  Box box;
  bool starts_path = false;
};

/// Path by path. A photo's have one point each.
std::vector<PathPoint> paths_in(const Findings& findings, size_t file,
                                const std::function<size_t(const TrackedFace&)>& subject_of);

}  // namespace l1face
