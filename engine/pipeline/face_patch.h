// A small picture of a face, which finds it again in another frame for a few hundredths of the detector's time. It
// knows where those pixels went, and nothing of whether they are a face, or whose.
#pragma once

#include "engine/pipeline/grey_frame.h"
#include "engine/vision/face.h"

namespace l1face {

/// A patch that is less alike has turned, grown or been covered. Lower saves detector passes, and lets boxes slide.
inline constexpr float kCarriedLikeness = 0.88F;

class FacePatch {
 public:
  struct Match {
    Face face;           ///< The patch's own, moved.
    float likeness = 0;  ///< A correlation, from -1 to 1.
  };

  FacePatch() = default;
  FacePatch(const GreyFrame& frame, const Face& face);

  /// The best match within a quarter of the face's size from `expected`, which is a centre.
  Match find(const GreyFrame& frame, Point expected) const;

 private:
  static constexpr int kSide = 16;

  Face face_;
  std::array<float, kSide * kSide> cells_{};  ///< Without their mean, and of unit length.
};

}  // namespace l1face
