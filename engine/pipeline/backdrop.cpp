#include "engine/pipeline/backdrop.h"

#include <algorithm>

#include "engine/core/vectors.h"

namespace l1face {
namespace {

constexpr int kSamples = 4;  ///< Along each axis of a cell.
/// Keeps the noise of a blank picture from counting as all of its contrast.
constexpr float kLeastContrast = 4;
/// A pan moves the picture by up to this share of it in one frame. More would find one in some cuts.
constexpr int kPanShareDivisor = 4;

}  // namespace

// Luma, or else green.
Backdrop::Backdrop(const ImageView& frame) {
  const int step = bytes_per_pixel(frame.format);
  std::array<int, kColumns * kSamples> offsets{};
  for (int i = 0; i < kColumns * kSamples; ++i) {
    offsets[i] = (2 * i + 1) * frame.width / (2 * kColumns * kSamples) * step + (step > 1 ? 1 : 0);
  }
  for (int j = 0; j < kRows * kSamples; ++j) {
    const uint8_t* row = frame.planes[0].row((2 * j + 1) * frame.height / (2 * kRows * kSamples));
    for (int column = 0; column < kColumns; ++column) {
      int sum = 0;
      for (int i = 0; i < kSamples; ++i) sum += row[offsets[column * kSamples + i]];
      cells_[j / kSamples * kColumns + column] += static_cast<float>(sum) / (kSamples * kSamples);
    }
  }
  light_ = std::reduce(cells_.begin(), cells_.end()) / static_cast<float>(cells_.size());
  for (float& cell : cells_) cell -= light_;
}

float Backdrop::likeness(const Backdrop& other) const {
  return dot(cells_, other.cells_) / std::sqrt((dot(cells_, cells_) + 1) * (dot(other.cells_, other.cells_) + 1));
}

float Backdrop::change_from(const Backdrop& other, int right, int down) const {
  // A pan brings in other things, which shift the mean, so there the light itself is compared.
  const float offset = right != 0 || down != 0 ? light_ - other.light_ : 0;
  float difference = 0;
  float contrast = 0;
  for (int y = std::max(down, 0); y < kRows + std::min(down, 0); ++y) {
    for (int x = std::max(right, 0); x < kColumns + std::min(right, 0); ++x) {
      const float ours = cells_[y * kColumns + x];
      const float theirs = other.cells_[(y - down) * kColumns + x - right];
      difference += std::abs(ours + offset - theirs);
      contrast += kLeastContrast + (std::abs(ours) + std::abs(theirs)) / 2;
    }
  }
  return difference / contrast;
}

float Backdrop::least_change_from(const Backdrop& other) const {
  float least = INFINITY;
  for (int down = -kRows / kPanShareDivisor; down <= kRows / kPanShareDivisor; ++down) {
    for (int right = -kColumns / kPanShareDivisor; right <= kColumns / kPanShareDivisor; ++right)
      least = std::min(least, change_from(other, right, down));
  }
  return least;
}

}  // namespace l1face
