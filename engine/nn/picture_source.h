#pragma once

#include <algorithm>
#include <span>

#include "engine/nn/plan.h"

namespace l1face::nn {

/// Gives a network its input a piece of a row at a time, so that the picture never has to exist whole as floats.
class PictureSource {
 public:
  virtual ~PictureSource() = default;
  /// Writes `columns` of row `y`, with interleaved channels. It may overwrite a few floats past their end.
  virtual void read(int y, Range columns, float* out) = 0;
};

/// A picture that is already in memory, with interleaved channels.
class FloatPicture : public PictureSource {
 public:
  FloatPicture(std::span<const float> values, Size size)
      : values_(values), width_(size.width), channels_(values.size() / size.pixels()) {}

  void read(int y, Range columns, float* out) override {
    const std::span row = values_.subspan((y * width_ + columns.begin) * channels_, columns.size() * channels_);
    std::ranges::copy(row, out);
    // The CPU does not foresee a strip's jump from row to row.
    for (size_t i = 0; i < row.size(); i += kCacheLine / sizeof(float))
      __builtin_prefetch(&row[i] + 2 * width_ * channels_, 0, 2);
  }

 private:
  std::span<const float> values_;
  size_t width_;
  size_t channels_;
};

}  // namespace l1face::nn
