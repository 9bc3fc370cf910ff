// A small upright picture of one face, with enough margin for any embedder to align it again.
#pragma once

#include <l1face/geometry.h>
#include <l1face/image.h>

namespace l1face {

struct FaceCrop {
  static constexpr int kSize = 192;

  Image image;            ///< BGR, kSize square.
  Landmarks landmarks{};  ///< In the crop's pixels.
};

FaceCrop crop_face(const ImageView& image, const Landmarks& landmarks);

}  // namespace l1face
