// The last moments of a stream in grey, so that a face which a search finds late can be followed back to where it came
// in.
#pragma once

#include <deque>
#include <functional>

#include "engine/pipeline/grey_frame.h"
#include "engine/vision/detector.h"

namespace l1face {

class RecentFrames {
 public:
  /// Keeps `seconds` before the newest frame.
  explicit RecentFrames(double seconds) : seconds_(seconds) {}

  /// The result lasts until the next call.
  /// Of the earlier frames, only the last `in_shot` belong to its shot, and may stay.
  const GreyFrame& add(const ImageView& frame, int step, double time, size_t in_shot);

  /// Whether a face in `box`, so many frames before the newest, is still wanted.
  using IsFree = std::function<bool(size_t age, const Box& box)>;
  /// Where a face of the newest frame was in those before it, the latest first. One that was only carried has no score.
  std::vector<Face> follow_back(Detector& detector, Face face, const IsFree& is_free) const;

 private:
  struct Kept {
    GreyFrame grey;
    double time = 0;
  };

  double seconds_;
  std::deque<Kept> frames_;  ///< The newest first.
};

}  // namespace l1face
