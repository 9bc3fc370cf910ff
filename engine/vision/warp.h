// An aligned face, read straight from the caller's pixels.
#pragma once

#include <optional>

#include "engine/nn/picture_source.h"
#include "engine/vision/colour.h"

namespace l1face {

/// Three floats a pixel, as (colour - mean) / std. The colour is black outside the picture.
class WarpedPicture : public nn::PictureSource {
 public:
  /// `placement` takes the picture's pixel centres to the output's. Shrinking takes several samples a pixel.
  WarpedPicture(const ImageView& image, const Similarity& placement, ChannelOrder order,
                const std::array<float, 3>& mean = {0, 0, 0}, const std::array<float, 3>& std = {1, 1, 1});

  /// Quicker, and keeps the aliasing of a sharp face.
  void take_one_sample_a_pixel() { warp_.samples = 1; }
  /// Flips the output about the vertical line through `x`.
  void mirror_about(float x) { mirror_axis_ = x; }
  /// Takes a point of the picture, not of the output.
  bool is_inside(Point point) const {
    return point.x >= -0.5F && point.x < static_cast<float>(warp_.width) - 0.5F && point.y >= -0.5F &&
           point.y < static_cast<float>(warp_.height) - 0.5F;
  }
  void read(int y, nn::Range columns, float* out) override;
  float largest() const override;

 private:
  simd::Warp warp_;
  simd::ColourMap colours_;
  const simd::PictureKernels* kernels_;
  std::optional<float> mirror_axis_;
};

}  // namespace l1face
