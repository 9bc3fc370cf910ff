#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "engine/nn/plan.h"

namespace l1face::nn {

/// Gives a network its input a piece of a row at a time, so that the picture never has to exist whole as floats.
class PictureSource {
 public:
  virtual ~PictureSource() = default;
  /// Writes `columns` of row `y`, with interleaved channels. It may overwrite a few floats past their end.
  virtual void read(int y, Range columns, float* out) = 0;
  /// No value has a larger magnitude.
  virtual float largest() const = 0;
};

/// A picture that is already in memory, with interleaved channels.
class FloatPicture : public PictureSource {
 public:
  FloatPicture(std::span<const float> values, Size size)
      : values_(values), width_(size.width), channels_(values.size() / size.pixels()) {
    for (const float value : values) largest_ = std::max(largest_, std::abs(value));
  }

  float largest() const override { return largest_; }
  void read(int y, Range columns, float* out) override {
    const std::span row = values_.subspan((y * width_ + columns.begin) * channels_, columns.size() * channels_);
    std::memcpy(out, row.data(), row.size_bytes());
    if (std::cmp_equal(columns.size(), width_)) return;
    // The CPU does not foresee a strip's jump from row to row.
    for (size_t i = 0; i < row.size(); i += kCacheLine / sizeof(float))
      __builtin_prefetch(&row[i] + 2 * width_ * channels_, 0, 2);
  }

 private:
  std::span<const float> values_;
  size_t width_;
  size_t channels_;
  float largest_ = 0;
};

}  // namespace l1face::nn
