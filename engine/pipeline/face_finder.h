// Aims the detector at a video frame, spending as few of its pixels as the job needs.
#pragma once

#include <optional>

#include "engine/vision/detector.h"

namespace l1face {

class FaceFinder {
 public:
  /// Below this score a detection is ignored. Below Detector::kDefaultMinScore it may only continue a track.
  static constexpr float kWeakScore = 0.45F;

  /// `min_face` is in pixels. Empty: 40, or less in a small frame.
  FaceFinder(const FaceModels& models, std::optional<float> min_face) : detector_(models), min_face_(min_face) {}

  /// The whole frame, at the scale that the smallest face needs.
  std::vector<Face> search(const ImageView& frame);
  /// A still picture, which is worth searching at every scale.
  std::vector<Face> search_photo(const ImageView& photo);
  /// The faces of about the size of `expected` around it. Its centre may be off by about `uncertainty` pixels.
  std::vector<Face> follow(const ImageView& frame, const Box& expected, float uncertainty);
  /// The same face from a closer look, whose landmarks are good enough to embed.
  Face refine(const ImageView& frame, const Face& face);

 private:
  std::vector<Face> look_around(const ImageView& frame, const Box& box, float face_side, float region_side);

  Detector detector_;
  std::optional<float> min_face_;
};

}  // namespace l1face
