// The detector's input, made straight from the caller's pixels: converted, resized and padded in one pass.
#pragma once

#include <vector>

#include "engine/nn/picture_source.h"
#include "engine/vision/colour.h"

namespace l1face {

/// Three floats a pixel, as (colour - mean) / std. The colour is black outside the picture. Shrinking averages over
/// areas; growing is bilinear.
class ResizedPicture : public nn::PictureSource {
 public:
  explicit ResizedPicture(ChannelOrder order = ChannelOrder::bgr, float mean = 0, float std = 1)
      : order_(order), gain_(1 / std), black_(-mean / std) {}

  /// Shows `image` from `origin` on, times `scale`, as a picture of `size`. Buffers are kept between calls.
  void show(const ImageView& image, Point origin, float scale, nn::Size size);
  void read(int y, nn::Range columns, float* out) override;
  float largest() const override { return std::max(std::abs(black_), std::abs(black_ + 255 * gain_)); }

 private:
  /// For each output along one axis, a fixed number of neighbouring samples and their weights.
  struct Filter {
    void make(int outputs, double start, double step, int samples);

    int taps = 0;
    nn::Range covered;  ///< The outputs that lie on the picture.
    std::vector<int> first;
    std::vector<float> weights;
  };

  struct Filters {
    Filter x;
    Filter y;
  };

  /// Blends the rows of the plane of `component` that output row `y` needs. The result is indexed like a stored row.
  const float* blend(const Component& component, int y, nn::Range columns);

  ChannelOrder order_;
  float gain_;
  float black_;
  ImageView image_;
  std::array<Filters, 2> filters_;  ///< For full-size and half-size components.
  std::array<std::vector<float>, 3> blended_;
  std::vector<const uint8_t*> rows_;
};

}  // namespace l1face
