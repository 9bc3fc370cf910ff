// The detector's input for a view that is not upright.
#pragma once

#include "engine/vision/resized_picture.h"

namespace l1face {

/// It resizes what the view covers first, so that shrinking averages over areas, and then turns that.
class TurnedPicture : public nn::PictureSource {
 public:
  /// `upright` must outlive it.
  explicit TurnedPicture(ResizedPicture& upright) : upright_(upright) {}

  /// Shows a picture of `size`, whose points `to_image` takes to those of `image`. Buffers are kept between calls.
  void show(const ImageView& image, const Similarity& to_image, nn::Size size);
  void read(int y, nn::Range columns, float* out) override;
  float largest() const override { return upright_.largest(); }

 private:
  ResizedPicture& upright_;
  std::vector<float> resized_;
  size_t row_floats_ = 0;
  Similarity to_resized_;  ///< Between pixels' centres.
};

}  // namespace l1face
