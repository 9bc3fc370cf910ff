// A frame's light alone, shrunk by a whole factor. It is cheap to make and to keep, and enough to see what has moved.
#pragma once

#include <l1face/image.h>

#include <optional>

namespace l1face {

class GreyFrame {
 public:
  /// Takes luma, or else green. `frame` is read by the first view(), and not at all without one.
  void assign(const ImageView& frame, int step);

  ImageView view() const;
  /// Pixels of the frame for one of these, along each axis.
  int step() const { return step_; }

 private:
  void shrink(const ImageView& frame) const;

  mutable std::optional<ImageView> unread_;
  mutable Image pixels_;
  int step_ = 1;
};

}  // namespace l1face
