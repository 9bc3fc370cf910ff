// A whole frame in a few hundred cells, without its mean: a change of exposure leaves it much the same.
#pragma once

#include <l1face/image.h>

namespace l1face {

class Backdrop {
 public:
  Backdrop() = default;
  explicit Backdrop(const ImageView& frame);

  /// The mean that was taken out, from 0 to 255.
  float light() const { return light_; }
  /// A correlation, from -1 to 1.
  float likeness(const Backdrop& other) const;
  /// The difference as a share of the two's contrast, once `other` is moved by so many cells.
  float change_from(const Backdrop& other, int right = 0, int down = 0) const;
  /// The same for whichever pan of the camera explains most.
  float least_change_from(const Backdrop& other) const;

 private:
  static constexpr int kColumns = 32;
  static constexpr int kRows = 18;

  std::array<float, kColumns * kRows> cells_{};
  float light_ = 0;
};

}  // namespace l1face
