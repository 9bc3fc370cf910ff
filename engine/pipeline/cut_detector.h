// Notices when a video jumps to another shot, and when it stands still, from a thumbnail of each frame.
#pragma once

#include "engine/pipeline/backdrop.h"

namespace l1face {

class CutDetector {
 public:
  /// Whether `frame` starts a new shot. The first one does, and so does one of another size. A flash or a jerk of the
  /// camera does not.
  bool starts_shot(const ImageView& frame);
  /// Whether the last frame differs anywhere, by more than a sensor's noise, from the last one that did.
  bool moved() const { return moved_; }
  /// Of the last frame that no flash hid.
  const Backdrop& backdrop() const { return previous_; }

 private:
  bool is_flash(const Backdrop& current) const;

  Backdrop previous_;
  Backdrop at_rest_;
  bool moved_ = true;
  int width_ = 0;
  int height_ = 0;
  int flash_frames_ = 0;
  float usual_change_ = 0;
};

}  // namespace l1face
