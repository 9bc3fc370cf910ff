// How many slices of the axis codes a search should read. Each one costs its bytes for every face, and tightens the
// bound, which spares the float vectors of some. Only speed depends on the choice.
#pragma once

#include "engine/match/axis_codes.h"

namespace l1face::match {

/// Takes the bounds to be normally distributed, and corrects their mean by how many faces do pass.
class SliceChoice {
 public:
  /// Stands for the int8 scan.
  static constexpr size_t kNone = 0;

  SliceChoice(const AxisCodes::Query& query, size_t width, size_t slice_axes)
      : query_(query), width_(width), slice_axes_(slice_axes), mean_(query.usual.mean) {}

  /// `progress` is the share of the gallery that `floor` comes from.
  size_t choose(float floor, float progress);
  void learn(size_t slices, float floor, size_t passes, size_t faces);

 private:
  const AxisCodes::Query& query_;
  size_t width_;
  size_t slice_axes_;
  float mean_;
};

}  // namespace l1face::match
