#include "engine/media/video/outline.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "engine/media/ffmpeg.h"

namespace l1face {
namespace {

/// The rows of pixels that are read between one row of cells and the next.
constexpr int kRowsAStep = 3;
/// The light that four neighbouring cells may gain or lose in all, in a flat picture and in one of high contrast. Lower
/// decodes more frames, and higher misses cuts between shots that are alike.
constexpr int kLeastJump = 8;
constexpr int kMostJump = 80;

/// Replaces each cell by the `pick` of it and its eight neighbours.
template <class Cells, class Pick>
Cells spread(const Cells& cells, Pick pick) {
  Cells result;
  for (size_t y = 0; y < cells.size(); ++y) {
    auto column = cells[y];
    for (const size_t other : {std::max<size_t>(y, 1) - 1, std::min(y + 1, cells.size() - 1)})
      std::ranges::transform(column, cells[other], column.begin(), pick);
    result[y] = column;
    for (size_t x = 1; x < column.size(); ++x) result[y][x] = pick(result[y][x], column[x - 1]);
    for (size_t x = 1; x < column.size(); ++x) result[y][x - 1] = pick(result[y][x - 1], column[x]);
  }
  return result;
}

}  // namespace

// Cells overlap by half, so that an edge which crosses a border does not flicker.
template <class Sample>
void Outline::measure(const AVFrame& frame, int extra_bits) {
  std::vector<uint16_t> sums(frame.width);
  std::array<int, kColumns + 1> upper{}, lower{};
  const int width = std::max(frame.width / (kColumns + 1), 1);
  for (int y = 0; y <= kRows; ++y, upper = lower) {
    std::ranges::fill(sums, 0);
    for (int i = y * kRowsAStep; i < (y + 1) * kRowsAStep; ++i) {
      const std::ptrdiff_t down = (2 * i + 1) * frame.height / (2 * (kRows + 1) * kRowsAStep);
      const auto* row = reinterpret_cast<const Sample*>(frame.data[0] + down * frame.linesize[0]);
      for (size_t x = 0; x < sums.size(); ++x) sums[x] += sizeof(Sample) == 1 ? row[x] : row[x] >> extra_bits;
    }
    for (int x = 0; x <= kColumns; ++x) {
      const auto from = sums.begin() + x * frame.width / (kColumns + 1);
      lower[x] = std::accumulate(from, from + width, 0);
    }
    for (int x = 0; x < kColumns && y > 0; ++x)
      cells_[y - 1][x] =
          static_cast<uint8_t>((upper[x] + upper[x + 1] + lower[x] + lower[x + 1]) / (4 * kRowsAStep * width));
  }
}

Outline::Outline(const AVFrame& frame) {
  const int depth = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format))->comp[0].depth;
  depth > 8 ? measure<uint16_t>(frame, depth - 8) : measure<uint8_t>(frame, 0);
  darkest_ = spread(cells_, [](uint8_t a, uint8_t b) { return std::min(a, b); });
  lightest_ = spread(cells_, [](uint8_t a, uint8_t b) { return std::max(a, b); });
  int sum = 0;
  for (const auto& row : cells_) sum += std::reduce(row.begin(), row.end(), 0);
  const int mean = sum / (kRows * kColumns);
  for (const auto& row : cells_) {
    for (const uint8_t cell : row) contrast_ += std::abs(cell - mean);
  }
  contrast_ /= kRows * kColumns;
}

bool Outline::jumps_from(const Outline& other) const {
  const int limit = std::min(kMostJump, kLeastJump + 2 * std::max(contrast_, other.contrast_));
  std::array<int16_t, kColumns> above{}, unexplained{};
  int most = 0;
  for (int y = 0; y < kRows; ++y, above = unexplained) {
    for (int x = 0; x < kColumns; ++x) {
      const auto beyond = [&](const Outline& a, const Outline& b) {
        return std::max(a.cells_[y][x] - b.lightest_[y][x], b.darkest_[y][x] - a.cells_[y][x]);
      };
      unexplained[x] = static_cast<int16_t>(std::max({beyond(*this, other), beyond(other, *this), 0}));
    }
    for (int x = 1; x < kColumns; ++x)
      most = std::max(most, above[x - 1] + above[x] + unexplained[x - 1] + unexplained[x]);
  }
  return most > limit;
}

}  // namespace l1face
