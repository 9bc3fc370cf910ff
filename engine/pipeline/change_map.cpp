#include "engine/pipeline/change_map.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "engine/vision/regions.h"

namespace l1face {
namespace {

/// In a grey frame's pixels. The smallest face is some five cells high, and a cell's mean has a quarter of the noise.
constexpr int kCellSide = 4;
constexpr int kCellPixels = kCellSide * kCellSide;
/// A cell has changed by so many grey levels and this share of its light. Less takes a sensor's noise and a key frame
/// for motion, and more misses a dim face.
constexpr int kLeastChange = 6;
constexpr int kLightShareDivisor = 16;
constexpr int16_t kNeverSearched = -1000;

}  // namespace

template <class Visit>
void ChangeMap::for_each_cell(const Box& box, Visit visit) const {
  const auto cells_before = [&](float place, int most) {
    return static_cast<int>(std::clamp(std::round(place / cell_side_), 0.0F, static_cast<float>(most)));
  };
  const int left = cells_before(box.x, columns_), right = cells_before(box.right(), columns_);
  for (int y = cells_before(box.y, rows_), end = cells_before(box.bottom(), rows_); y < end; ++y) {
    for (int x = left; x < right; ++x) visit(static_cast<size_t>(y) * columns_ + x);
  }
}

void ChangeMap::update(const GreyFrame& frame) {
  const ImageView grey = frame.view();
  if (columns_ != grey.width / kCellSide || rows_ != grey.height / kCellSide) {
    columns_ = grey.width / kCellSide;
    rows_ = grey.height / kCellSide;
    searched_.assign(static_cast<size_t>(columns_) * rows_, kNeverSearched);
    now_.resize(searched_.size());
  }
  cell_side_ = static_cast<float>(kCellSide * frame.step());
  std::vector<int16_t> sums(static_cast<size_t>(columns_) * kCellSide);
  for (int y = 0; y < rows_; ++y) {
    std::ranges::fill(sums, 0);
    for (int i = 0; i < kCellSide; ++i)
      std::transform(sums.begin(), sums.end(), grey.planes[0].row(y * kCellSide + i), sums.begin(), std::plus());
    int16_t* cells = now_.data() + static_cast<size_t>(y) * columns_;
    for (size_t x = 0; x < sums.size() / kCellSide; ++x)
      cells[x] = static_cast<int16_t>(sums[4 * x] + sums[4 * x + 1] + sums[4 * x + 2] + sums[4 * x + 3]);
  }
}

std::vector<Box> ChangeMap::changed_regions(float margin, std::span<const Box> known) const {
  std::vector<uint8_t> changed(now_.size());
  std::ranges::transform(now_, searched_, changed.begin(), [](int16_t now, int16_t then) {
    return static_cast<int16_t>(std::abs(now - then)) >
           static_cast<int16_t>(kLeastChange * kCellPixels + now / kLightShareDivisor);
  });
  for (const Box& box : known) for_each_cell(box, [&](size_t cell) { changed[cell] = 0; });

  std::vector<Box> regions;
  for (int y = 0; y < rows_ && columns_ > 0; ++y) {
    const auto row = std::span(changed).subspan(static_cast<size_t>(y) * columns_, columns_);
    if (std::memchr(row.data(), 1, row.size()) == nullptr) continue;
    for (auto run = std::ranges::find(row, 1); run != row.end();) {
      const auto end = std::find(run, row.end(), 0);
      add_region(regions, {static_cast<float>(run - row.begin()) * cell_side_ - margin,
                           static_cast<float>(y) * cell_side_ - margin,
                           static_cast<float>(end - run) * cell_side_ + 2 * margin, cell_side_ + 2 * margin});
      run = std::find(end, row.end(), 1);
    }
  }
  return regions;
}

void ChangeMap::settle(const Box& region) {
  for_each_cell(region, [&](size_t cell) { searched_[cell] = now_[cell]; });
}

}  // namespace l1face
