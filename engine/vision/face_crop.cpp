#include "engine/vision/face_crop.h"

#include "engine/vision/warp.h"

namespace l1face {

FaceCrop crop_face(const ImageView& image, const Landmarks& landmarks) {
  // The eyes are 48 px apart: about as far as in any embedder's input, which then lies well inside the crop.
  constexpr Landmarks kLayout{{{72, 84}, {120, 84}, {96, 111}, {76, 137}, {116, 137}}};
  const Similarity placement = Similarity::fit(landmarks, kLayout);
  FaceCrop crop{Image(PixelFormat::bgr, FaceCrop::kSize, FaceCrop::kSize)};
  std::ranges::transform(landmarks, crop.landmarks.begin(), placement);
  WarpedPicture picture(image, placement, ChannelOrder::bgr);
  std::array<float, 3 * FaceCrop::kSize + 1> row{};
  for (int y = 0; y < FaceCrop::kSize; ++y) {
    picture.read(y, {0, FaceCrop::kSize}, row.data());
    std::transform(row.begin(), row.end() - 1, crop.image.row(y), nearest_byte);
  }
  return crop;
}

}  // namespace l1face
