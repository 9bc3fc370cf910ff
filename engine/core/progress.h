// Helpers for reporting progress. The sink that they are given must outlive them, and may be empty.
#pragma once

#include <l1face/error.h>

#include <algorithm>
#include <cmath>

namespace l1face {

/// For a stage that takes the whole from the share `from` to `to`.
inline ProgressSink part_of(const ProgressSink& whole, double from, double to) {
  return [&whole, from, to](double share) {
    if (whole) whole(std::lerp(from, to, share));
  };
}

/// Turns a loop's steps into a share of the whole.
class Steps {
 public:
  Steps(const ProgressSink& progress, size_t total) : progress_(progress), total_(std::max<size_t>(total, 1)) {}

  /// Call it before each step.
  void operator()() {
    if (progress_) progress_(static_cast<double>(std::min(done_++, total_)) / static_cast<double>(total_));
  }

 private:
  const ProgressSink& progress_;
  size_t total_;
  size_t done_ = 0;
};

}  // namespace l1face
