#include "engine/pipeline/face_patch.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/core/vectors.h"

namespace l1face {
namespace {

/// Cells that are tried on each side of the expected place.
constexpr int kReach = 4;
constexpr int kShifts = 2 * kReach + 1;
/// Keeps the noise of a blank patch from being stretched into a pattern. In squared grey levels, for each cell.
constexpr float kLeastVariance = 0.25F;

/// Two samples for each of `Cells` cells along one axis, between the pixels that hold them. The edge repeats.
template <int Cells>
struct Taps {
  Taps(float centre, float cell, int pixels) {
    for (int i = 0; i < 2 * Cells; ++i) {
      const float at = centre + cell * (static_cast<float>(i - Cells) + 0.5F) / 2 - 0.5F;
      const float inside = std::clamp(at, 0.0F, static_cast<float>(pixels - 1));
      first[i] = static_cast<int>(inside);
      second[i] = std::min(first[i] + 1, pixels - 1);
      share[i] = inside - static_cast<float>(first[i]);
    }
  }

  std::array<int, 2 * Cells> first;
  std::array<int, 2 * Cells> second;
  std::array<float, 2 * Cells> share;
};

/// A square of cells around the centre of `box`, which `cells_in_box` of them span. Their mean is taken out.
template <int Cells>
std::array<float, Cells * Cells> sample_cells(const GreyFrame& frame, const Box& box, int cells_in_box) {
  const ImageView grey = frame.view();
  const Box part = scaled(box, 1 / static_cast<float>(frame.step()));
  const Taps<Cells> across(part.centre().x, part.width / static_cast<float>(cells_in_box), grey.width);
  const Taps<Cells> down(part.centre().y, part.height / static_cast<float>(cells_in_box), grey.height);
  std::array<float, Cells * Cells> cells{};
  for (int y = 0; y < 2 * Cells; ++y) {
    const uint8_t* upper = grey.planes[0].row(down.first[y]);
    const uint8_t* lower = grey.planes[0].row(down.second[y]);
    // The samples lie on a cell's diagonal, which sees each of its halves for half of the work.
    for (int x = y % 2; x < 2 * Cells; x += 2) {
      const auto along = [&](const uint8_t* row) {
        const int left = row[across.first[x]];
        return static_cast<float>(left) + across.share[x] * static_cast<float>(row[across.second[x]] - left);
      };
      const float top = along(upper);
      cells[y / 2 * Cells + x / 2] += (top + down.share[y] * (along(lower) - top)) / 2;
    }
  }
  const float mean = std::reduce(cells.begin(), cells.end()) / static_cast<float>(cells.size());
  for (float& cell : cells) cell -= mean;
  return cells;
}

/// Where the parabola through three neighbouring scores has its top, from the middle one.
float peak_offset(float before, float best, float after) {
  return (after - before) / (2 * std::max(2 * best - before - after, 1e-6F));
}

}  // namespace

FacePatch::FacePatch(const GreyFrame& frame, const Face& face)
    : face_(face), cells_(sample_cells<kSide>(frame, face.box, kSide)) {
  const float length = std::sqrt(dot(cells_, cells_) + kLeastVariance * kSide * kSide);
  for (float& cell : cells_) cell /= length;
}

FacePatch::Match FacePatch::find(const GreyFrame& frame, Point expected) const {
  constexpr int kWindow = kSide + 2 * kReach;
  const auto window = sample_cells<kWindow>(frame, Box::around(expected, face_.box.width, face_.box.height), kSide);
  std::array<float, kShifts * kShifts> scores{};
  for (int shift = 0; shift < kShifts * kShifts; ++shift) {
    const float* from = &window[shift / kShifts * kWindow + shift % kShifts];
    std::array<float, kSide> products{}, sums{}, squares{};
    for (int y = 0; y < kSide; ++y, from += kWindow) {
#pragma GCC unroll 1  // Unrolled first, it is not vectorised.
      for (int x = 0; x < kSide; ++x) {
        products[x] += from[x] * cells_[y * kSide + x];
        sums[x] += from[x];
        squares[x] += from[x] * from[x];
      }
    }
    const auto total = [](const auto& values) { return std::reduce(values.begin(), values.end()); };
    const float variance = total(squares) - total(sums) * total(sums) / (kSide * kSide);
    scores[shift] = total(products) / std::sqrt(variance + kLeastVariance * kSide * kSide);
  }

  const auto best = static_cast<int>(std::ranges::max_element(scores) - scores.begin());
  const int right = best % kShifts - kReach, down = best / kShifts - kReach;
  if (std::abs(right) == kReach || std::abs(down) == kReach) return {face_};  // It may lie further out.
  const auto refined = [&](int cells, int stride) {
    return (static_cast<float>(cells) + peak_offset(scores[best - stride], scores[best], scores[best + stride])) /
           kSide;
  };
  const Similarity move{1,
                        0,
                        {expected.x + refined(right, 1) * face_.box.width - face_.box.centre().x,
                         expected.y + refined(down, kShifts) * face_.box.height - face_.box.centre().y}};
  Face moved = face_;
  moved.box = Box::around(move(face_.box.centre()), face_.box.width, face_.box.height);
  std::ranges::transform(face_.landmarks, moved.landmarks.begin(), move);
  return {moved, dot(cells_, FacePatch(frame, moved).cells_)};
}

}  // namespace l1face
