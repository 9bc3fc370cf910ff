// Notices when a video jumps to another shot, from a thumbnail of each frame.
#pragma once

#include "engine/pipeline/backdrop.h"

namespace l1face {

class CutDetector {
 public:
  /// Whether `frame` starts a new shot. The first one does, and so does one of another size. A flash or a jerk of the
  /// camera does not.
  bool starts_shot(const ImageView& frame);
  /// How many frames earlier that shot really began. A brighter one passes for a flash at first.
  size_t delay() const { return delay_; }
  /// Of the last frame that no flash hid.
  const Backdrop& backdrop() const { return previous_; }

 private:
  bool is_flash(const Backdrop& current) const;

  Backdrop previous_;
  int width_ = 0;
  int height_ = 0;
  int flash_frames_ = 0;
  size_t delay_ = 0;
  float usual_change_ = 0;
};

}  // namespace l1face
