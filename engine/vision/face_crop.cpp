#include "engine/vision/face_crop.h"

#include <cmath>
#include <vector>

#include "engine/vision/warp.h"

namespace l1face {
namespace {

constexpr int kCropSide = FaceCrop::kSize;
/// How far each pixel beyond the edge goes towards the mean colour. Less leaves long streaks.
constexpr float kFading = 0.15F;

/// Calls `visit` with the place of each pixel around this one, and with its own.
void for_each_around(int pixel, const auto& visit) {
  const int x = pixel % kCropSide, y = pixel / kCropSide;
  for (int row = std::max(y - 1, 0); row <= std::min(y + 1, kCropSide - 1); ++row) {
    for (int column = std::max(x - 1, 0); column <= std::min(x + 1, kCropSide - 1); ++column)
      visit(row * kCropSide + column);
  }
}

/// From the picture's edge outwards, each pixel takes the mean of those around it that lie nearer.
void fill_beyond_edges(Image& crop, const ImageView& image, const Similarity& placement) {
  const Similarity back = placement.inverse();
  const float margin = back.scale() / 2;  // Within it, a pixel's samples reach the black.
  const auto is_inside = [&](int pixel) {
    const int row = pixel / kCropSide;
    const Point at = back({static_cast<float>(pixel % kCropSide), static_cast<float>(row)});
    return at.x >= margin && at.y >= margin && at.x <= static_cast<float>(image.width - 1) - margin &&
           at.y <= static_cast<float>(image.height - 1) - margin;
  };
  constexpr int kPixels = kCropSide * kCropSide, kUnreached = kPixels;
  if (std::ranges::all_of(std::array{0, kCropSide - 1, kPixels - kCropSide, kPixels - 1}, is_inside)) return;

  const auto colour = [&](int pixel) { return crop.row(pixel / kCropSide) + ptrdiff_t{3} * (pixel % kCropSide); };
  std::vector<int> distances(kPixels, kUnreached), reached;
  for (int pixel = 0; pixel < kPixels; ++pixel) {
    if (is_inside(pixel)) distances[reached.emplace_back(pixel)] = 0;
  }
  std::array<float, 3> usual{};
  for (const int pixel : reached) std::transform(usual.begin(), usual.end(), colour(pixel), usual.begin(), std::plus());
  for (float& channel : usual) channel /= static_cast<float>(std::max<size_t>(reached.size(), 1));
  for (size_t next = 0; next < reached.size(); ++next) {
    const int pixel = reached[next];
    std::array<float, 3> sum{};
    float count = 0;
    for_each_around(pixel, [&](int other) {
      if (distances[other] == kUnreached) distances[reached.emplace_back(other)] = distances[pixel] + 1;
      if (distances[other] >= distances[pixel]) return;
      std::transform(sum.begin(), sum.end(), colour(other), sum.begin(), std::plus());
      ++count;
    });
    if (count == 0) continue;
    std::ranges::transform(sum, usual, colour(pixel),
                           [&](float near, float far) { return nearest_byte(std::lerp(near / count, far, kFading)); });
  }
}

}  // namespace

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
  fill_beyond_edges(crop.image, image, placement);
  return crop;
}

}  // namespace l1face
