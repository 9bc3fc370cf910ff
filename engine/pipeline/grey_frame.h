// A frame's light alone, shrunk by a whole factor. It is cheap to make and to keep, and enough to see what has moved.
#pragma once

#include <l1face/image.h>

namespace l1face {

class GreyFrame {
 public:
  /// Takes luma, or else green. Its memory is kept if the size stays.
  void assign(const ImageView& frame, int step);

  ImageView view() const { return pixels_.view(); }
  /// Pixels of the frame for one of these, along each axis.
  int step() const { return step_; }

 private:
  Image pixels_;
  int step_ = 1;
};

}  // namespace l1face
