#include "engine/vision/turned_picture.h"

#include "simd/dispatch.h"

namespace l1face {
namespace {

/// No neighbour of a sample lies further from it, in pixels.
constexpr float kNeighbourReach = 1.5F;

/// A part of a line.
struct Stretch {
  /// Keeps each x for which |slope * x + offset| is at most `limit`.
  void keep_within(float slope, float offset, float limit) {
    if (slope == 0) return;
    const float one = (-limit - offset) / slope, other = (limit - offset) / slope;
    from = std::max(from, std::min(one, other));
    to = std::min(to, std::max(one, other));
  }

  float from;
  float to;
};

}  // namespace

void TurnedPicture::show(const ImageView& image, const Similarity& to_image, nn::Size size) {
  const float step = to_image.scale();
  const Similarity turn{to_image.a / step, to_image.b / step};
  const Point half{static_cast<float>(size.width) / 2, static_cast<float>(size.height) / 2};
  // A spare pixel on each side gives every sample its four neighbours.
  const Point reach{std::ceil(std::abs(turn.a) * half.x + std::abs(turn.b) * half.y) + 1,
                    std::ceil(std::abs(turn.b) * half.x + std::abs(turn.a) * half.y) + 1};
  const nn::Size covered{2 * static_cast<int>(reach.x), 2 * static_cast<int>(reach.y)};
  const Point centre = to_image(half);
  upright_.show(image, {centre.x - reach.x * step, centre.y - reach.y * step}, 1 / step, covered);
  row_floats_ = 3 * static_cast<size_t>(covered.width);
  resized_.resize(row_floats_ * covered.height + 1);
  const Point turned_centre = turn({half.x - 0.5F, half.y - 0.5F});
  to_resized_ = {turn.a, turn.b, {reach.x - 0.5F - turned_centre.x, reach.y - 0.5F - turned_centre.y}};

  // Up to half of what covers a slanted view lies in corners that no sample reads.
  for (int y = 0; y < covered.height; ++y) {
    const float down = static_cast<float>(y) + 0.5F - reach.y;
    Stretch across{-reach.x, reach.x};
    across.keep_within(turn.a, turn.b * down, half.x + kNeighbourReach);
    across.keep_within(-turn.b, turn.a * down, half.y + kNeighbourReach);
    if (!(across.from < across.to)) continue;
    const nn::Range columns{static_cast<int>(reach.x + across.from), static_cast<int>(std::ceil(reach.x + across.to))};
    upright_.read(y, columns, &resized_[y * row_floats_ + 3 * static_cast<size_t>(columns.begin)]);
  }
}

void TurnedPicture::read(int y, nn::Range columns, float* out) {
  simd::active_kernels().picture.turn_row(
      {resized_.data(), static_cast<int32_t>(row_floats_), placement_of(to_resized_)},
      {static_cast<float>(columns.begin), static_cast<float>(y), 1, static_cast<size_t>(columns.size())}, out);
}

}  // namespace l1face
