#include "engine/pipeline/cut_detector.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace l1face {
namespace {

constexpr int kSamples = 4;  ///< Along each axis of a thumbnail's cell.
/// A cut changes the picture by this share of its own contrast, and by this many times what its motion has been doing.
constexpr float kCutChange = 0.3F;
constexpr float kCutJump = 2.5F;
/// Keeps the noise of a blank picture from counting as all of its contrast.
constexpr float kLeastContrast = 4;
constexpr float kSensorNoise = 6;

}  // namespace

// Luma, or else green, without its mean: a change of exposure is no cut.
CutDetector::Thumbnail CutDetector::shrink(const ImageView& frame) {
  const int step = bytes_per_pixel(frame.format);
  std::array<int, kColumns * kSamples> offsets{};
  for (int i = 0; i < kColumns * kSamples; ++i) {
    offsets[i] = (2 * i + 1) * frame.width / (2 * kColumns * kSamples) * step + (step > 1 ? 1 : 0);
  }
  Thumbnail cells{};
  for (int j = 0; j < kRows * kSamples; ++j) {
    const uint8_t* row = frame.planes[0].row((2 * j + 1) * frame.height / (2 * kRows * kSamples));
    for (int column = 0; column < kColumns; ++column) {
      int sum = 0;
      for (int i = 0; i < kSamples; ++i) sum += row[offsets[column * kSamples + i]];
      cells[j / kSamples * kColumns + column] += static_cast<float>(sum) / (kSamples * kSamples);
    }
  }
  const float mean = std::reduce(cells.begin(), cells.end()) / static_cast<float>(cells.size());
  for (float& cell : cells) cell -= mean;
  return cells;
}

bool CutDetector::starts_shot(const ImageView& frame) {
  const Thumbnail current = shrink(frame);
  float difference = 0;
  float contrast = kLeastContrast * static_cast<float>(current.size());
  for (size_t i = 0; i < current.size(); ++i) {
    difference += std::abs(current[i] - previous_[i]);
    contrast += (std::abs(current[i]) + std::abs(previous_[i])) / 2;
  }
  previous_ = current;
  moved_ = !std::ranges::equal(current, at_rest_, [](float a, float b) { return std::abs(a - b) < kSensorNoise; });
  if (moved_) at_rest_ = current;
  const float change = difference / contrast;
  const bool resized = frame.width != width_ || frame.height != height_;
  width_ = frame.width;
  height_ = frame.height;
  const bool cut = resized || (change > kCutChange && change > kCutJump * usual_change_);
  if (!resized) usual_change_ += 0.25F * (change - usual_change_);
  return cut;
}

}  // namespace l1face
