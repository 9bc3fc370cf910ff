// Boils a stream's frame results down to who was there, and when.
#pragma once

#include <l1face/frame_result.h>

#include <map>
#include <string>
#include <vector>

namespace l1face {

struct Appearance {
  std::optional<std::string> name;  ///< Empty for a stranger.
  int64_t unknown = 0;              ///< A stranger's label.
  double from = 0;                  ///< Seconds at which the first frame with the person comes on,
  double to = 0;                    ///< and at which the last one goes off.
  float score = 0;                  ///< The best of those frames' scores.
};

/// The name, or "unknown 3".
std::string who(const std::optional<std::string>& name, int64_t unknown);

class AppearanceLog {
 public:
  /// A person who is out of sight for no longer than this has not left.
  static constexpr double kMaxGapSeconds = 0.5;

  /// Takes every frame, in order.
  void add(const FrameResult& result);
  /// The appearances in the order of their starts, given the time at which the last frame goes off.
  std::vector<Appearance> finish(double end_time);

 private:
  void end_frame(double time);

  std::vector<Appearance> appearances_;
  std::map<std::pair<std::optional<std::string>, int64_t>, size_t> latest_;  ///< Each person's, in appearances_.
  std::vector<size_t> on_screen_;
};

}  // namespace l1face
