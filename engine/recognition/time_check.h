// Notices a stream whose times are not in seconds. Frames that seem half a minute apart are each searched whole, and
// each of their faces is embedded again, which takes many times the CPU.
#pragma once

#include <l1face/frame_result.h>

#include <deque>
#include <limits>
#include <map>

namespace l1face {

class TimeCheck {
 public:
  /// Takes each frame as it is tracked, at `clock` seconds of real time. Throws Errc::invalid_argument once it is
  /// plain.
  void note(const FrameResult& frame, double clock);

 private:
  struct Step {
    double length = 0;
    std::map<int64_t, Landmarks> faces{};  ///< After it, by track.
  };

  bool keeps_a_frame_rate() const;
  bool glides(const TrackedFace& face) const;

  double time_ = std::numeric_limits<double>::infinity();
  double clock_ = 0;
  std::deque<Step> run_;  ///< The latest steps, if all were suspect. The newest comes first.
};

}  // namespace l1face
