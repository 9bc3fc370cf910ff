// Puts a stream's time stamps on one clock. Recordings that were joined end to end, and single bad stamps, make them
// jump, and neither may shift what follows.
#pragma once

#include <algorithm>
#include <cmath>

#include "engine/media/video/demuxer.h"

namespace l1face {

/// A longer step back is the start of another recording, and so is a longer step ahead where a clock may restart.
inline constexpr double kMostStepBack = 1;
inline constexpr double kMostStepAhead = 10;

class SteadyClock {
 public:
  explicit SteadyClock(const Demuxer& demuxer, double shift = 0)
      : may_restart_(demuxer.clock_may_restart()),
        end_(demuxer.states_length() ? demuxer.duration() + kMostStepAhead : INFINITY),
        shift_(shift) {}

  /// The time of something with this stamp, which follows what came at `last` and lasts until `expected`.
  double time_of(double stamp, double last, double expected) {
    // In a time lapse every step is long.
    const double ahead = expected + std::max(kMostStepAhead, 4 * (expected - last));
    const double time = stamp + shift_;
    if (time >= last - kMostStepBack && (time <= ahead || (!may_restart_ && time < end_))) return time;
    shift_ += expected - time;
    return expected;
  }
  /// For the first, which nothing is known before.
  double time_of(double stamp) const { return stamp + shift_; }

 private:
  bool may_restart_;
  double end_;
  double shift_;
};

}  // namespace l1face
