#include "engine/pipeline/cut_detector.h"

#include <utility>

namespace l1face {
namespace {

/// A cut changes the picture by this share of its own contrast, and by this many times what its motion has been doing.
/// Less takes a sudden gesture for one, and more leaves cuts to the slower checks of each face.
constexpr float kCutChange = 0.5F;
constexpr float kCutJump = 2.5F;
/// Between frames that are far apart, motion does that much too. It still leaves the picture more alike than this.
constexpr float kCutLikeness = 0.25F;
/// A pan leaves less change than this unexplained.
constexpr float kPanChange = 0.4F;
/// The weight of the newest frame in what its motion has been doing.
constexpr float kChangeMemory = 0.25F;

/// A flash adds at least this much light, and either leaves the picture this alike or washes it out beyond the last.
constexpr float kFlashLight = 20;
constexpr float kFlashLikeness = 0.7F;
constexpr float kWashedOutLight = 225;
/// What lasts longer is a light that was switched on, or a bright shot.
constexpr int kLongestFlash = 5;

}  // namespace

bool CutDetector::is_flash(const Backdrop& current) const {
  return current.light() > previous_.light() + kFlashLight &&
         (current.light() > kWashedOutLight || current.likeness(previous_) > kFlashLikeness);
}

bool CutDetector::starts_shot(const ImageView& frame) {
  const Backdrop current(frame);
  if (std::pair(std::exchange(width_, frame.width), std::exchange(height_, frame.height)) !=
      std::pair(frame.width, frame.height)) {
    previous_ = current;
    delay_ = 0;
    return true;
  }
  const float change = current.change_from(previous_);
  const bool is_sudden =
      change > kCutChange && (change > kCutJump * usual_change_ || current.likeness(previous_) < kCutLikeness);
  // The frame after a flash is compared with the one before it.
  if (is_sudden && is_flash(current) && ++flash_frames_ <= kLongestFlash) return false;
  delay_ = std::exchange(flash_frames_, 0) > kLongestFlash ? kLongestFlash : 0;
  const bool cut = is_sudden && current.least_change_from(previous_) > kPanChange;
  usual_change_ += kChangeMemory * (change - usual_change_);
  previous_ = current;
  return cut;
}

}  // namespace l1face
