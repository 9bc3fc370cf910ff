// A frame's light alone, shrunk by a whole factor. It is cheap to make and to keep, and enough to see what has moved.
#pragma once

#include <l1face/geometry.h>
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

inline Box scaled(const Box& box, float factor) {
  return {box.x * factor, box.y * factor, box.width * factor, box.height * factor};
}

}  // namespace l1face
