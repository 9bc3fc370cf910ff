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
      : order_(order), mean_(mean), std_(std) {}

  /// Shows `image` from `origin` on, times `scale`, as a picture of `size`. Buffers are kept between calls.
  void show(const ImageView& image, Point origin, float scale, nn::Size size);
  void read(int y, nn::Range columns, float* out) override;
  float largest() const override { return std::max(std::abs(mean_), std::abs(255 - mean_)) / std::abs(std_); }

 private:
  /// For each output along one axis, a fixed number of neighbouring samples and their weights.
  struct Filter {
    void make(int outputs, double start, double step, int samples);
    simd::RowFilter from(int output) const { return {&first[output], &weights[output], first.size(), taps}; }

    size_t taps = 0;
    bool copies = false;  ///< Whether each output on the picture is the sample after the last one's.
    nn::Range covered;    ///< The outputs that lie on the picture.
    std::vector<int32_t> first;
    std::vector<float> weights;  ///< [tap][output]
  };

  struct Filters {
    Filter x;
    Filter y;
  };

  /// The rows of `plane` that output row `y` needs, cut to the `samples` of each.
  simd::RowBlend rows_for(size_t plane, int y, nn::Range samples) const;
  /// Takes columns that lie on the picture.
  void read_inside(int y, nn::Range columns, float* out);

  ChannelOrder order_;
  float mean_;
  float std_;
  ImageView image_;
  simd::ColourMap colours_{};
  std::array<Filters, 2> filters_;             ///< For the first plane, and for the others.
  std::array<std::vector<float>, 3> blended_;  ///< Indexed like a stored row.
};

/// A BGR copy of `image` times `scale`, with at least one pixel.
Image resized_copy(const ImageView& image, float scale);

}  // namespace l1face
