// Which parts of a picture have changed since they were last searched.
#pragma once

#include <l1face/geometry.h>

#include <span>
#include <vector>

#include "engine/pipeline/grey_frame.h"

namespace l1face {

class ChangeMap {
 public:
  /// Takes the current frame. All of one of another size has changed.
  void update(const GreyFrame& frame);
  /// Boxes that do not overlap, and hold each change with `margin` around it. What lies within `known` does not count.
  std::vector<Box> changed_regions(float margin, std::span<const Box> known) const;
  /// Says that `region` of the current frame has been searched.
  void settle(const Box& region);

 private:
  /// Calls `visit` with the place of each cell whose centre lies in `box`.
  template <class Visit>
  void for_each_cell(const Box& box, Visit visit) const;

  int columns_ = 0;
  int rows_ = 0;
  float cell_side_ = 1;  ///< In the frame's pixels.
  std::vector<int16_t> now_;
  std::vector<int16_t> searched_;
};

}  // namespace l1face
