// Where tracks were, without their faces. That tells which tracks of two scans of one file are the same.
#pragma once

#include "engine/archive/scan_record.h"

namespace l1face {

/// Hands a scan's frames to its argument, in order.
using FrameSource = std::function<void(const FrameSink&)>;

/// The boxes of the tracks that `is_wanted` by their numbers, as a run of packed frames. Empty if there are none.
std::string places_of(const FrameSource& frames, const std::function<bool(int64_t)>& is_wanted);

struct SameTrack {
  int64_t earlier = 0;  ///< Both are numbers.
  int64_t later = 0;
  int frames = 0;  ///< In which the two agree.
};

/// The pairs that agree for most of the shorter one's time, those that agree longest first. `earlier` is from
/// places_of(), and may have other frames than `later`.
std::vector<SameTrack> same_tracks(std::string_view earlier, const FrameSource& later);

}  // namespace l1face
