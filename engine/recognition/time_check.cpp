#include "engine/recognition/time_check.h"

#include <fmt/format.h>
#include <l1face/error.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace l1face {
namespace {

/// The milliseconds since 1970 passed this in 1973.
constexpr double kLatestSeconds = 1e11;
/// In milliseconds, a frame at 120 a second.
constexpr double kLeastSuspectStep = 8;
/// Time-lapses take multiples of this, and no usual frame rate does.
constexpr double kRoundStep = 15;
/// A slow camera's frames come as slowly as their times say. Suspect ones come so many times faster.
constexpr double kLeastHaste = 10;
constexpr size_t kStepsInARun = 30;

// A face glides if it gets so many of its heights away, and so many times as far as in its longest step. Lower tells
// sooner, and comes nearer to what a face in a time-lapse does by chance.
constexpr float kGlideHeights = 0.05F;
constexpr float kGlideSteps = 4;

float mean_shift(const Landmarks& from, const Landmarks& to) {
  float sum = 0;
  for (size_t i = 0; i < from.size(); ++i) sum += distance(from[i], to[i]);
  return sum / static_cast<float>(from.size());
}

Error not_in_seconds(const std::string& sign) {
  return {Errc::invalid_argument, "a frame's time must be in seconds, but " + sign + "; divide milliseconds by 1000"};
}

}  // namespace

void TimeCheck::note(const FrameResult& frame, double clock) {
  if (frame.time > kLatestSeconds) throw not_in_seconds(fmt::format("{:.0f} is thousands of years", frame.time));
  const double step = frame.time - std::exchange(time_, frame.time), wait = clock - std::exchange(clock_, clock);
  if (step < kLeastSuspectStep || step < kLeastHaste * wait || std::fmod(step, kRoundStep) == 0) return run_.clear();

  run_.push_front({step});
  for (const TrackedFace& face : frame.faces) run_.front().faces[face.track] = face.landmarks;
  if (run_.size() > kStepsInARun) run_.pop_back();
  if (keeps_a_frame_rate() || std::ranges::any_of(frame.faces, [&](const TrackedFace& it) { return glides(it); }))
    throw not_in_seconds(fmt::format("these are a video's frames, and their times are {:.1f} apart", step));
}

// At 25 and 50 frames a second, the steps are ones that a time-lapse may have too.
bool TimeCheck::keeps_a_frame_rate() const {
  const auto keeps = [&](double fps) {
    return std::ranges::all_of(run_, [&](const Step& step) { return std::abs(step.length - 1000 / fps) < 1; });
  };
  return run_.size() == kStepsInARun && std::ranges::any_of(std::array{15, 24, 30, 60}, keeps);
}

// Seen at long intervals, a face jumps about, or else stays where it is.
bool TimeCheck::glides(const TrackedFace& face) const {
  const Landmarks* later = &face.landmarks;
  float longest = 0;
  for (const Step& step : run_) {
    const auto seen = step.faces.find(face.track);
    if (seen == step.faces.end()) break;
    longest = std::max(longest, mean_shift(seen->second, *std::exchange(later, &seen->second)));
    if (mean_shift(seen->second, face.landmarks) > std::max(kGlideSteps * longest, kGlideHeights * face.box.height))
      return true;
  }
  return false;
}

}  // namespace l1face
