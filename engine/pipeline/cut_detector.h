// Notices when a video jumps to another shot, and when it stands still, from a thumbnail of each frame.
#pragma once

#include <l1face/image.h>

namespace l1face {

class CutDetector {
 public:
  /// Whether `frame` starts a new shot. The first one does, and so does one of another size.
  bool starts_shot(const ImageView& frame);
  /// Whether the last frame differs anywhere, by more than a sensor's noise, from the last one that did.
  bool moved() const { return moved_; }

 private:
  static constexpr int kColumns = 32;
  static constexpr int kRows = 18;
  using Thumbnail = std::array<float, kColumns * kRows>;

  static Thumbnail shrink(const ImageView& frame);

  Thumbnail previous_{};
  Thumbnail at_rest_{};
  bool moved_ = true;
  int width_ = 0;
  int height_ = 0;
  float usual_change_ = 0;
};

}  // namespace l1face
