#include "engine/archive/questions/cover_picture.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "engine/media/photo/photo.h"
#include "engine/vision/face_crop.h"

namespace l1face {
namespace {

constexpr int kCropSide = FaceCrop::kSize;
constexpr int kCropPixels = kCropSide * kCropSide;
constexpr int kPureBlack = 2;
/// JPEG leaves ripples up to so bright, in the blocks of so many pixels that an edge runs through.
constexpr int kRipple = 24;
constexpr int kRippleWidth = 14;
/// The edge itself is mixed with black.
constexpr int kSeamWidth = 3;
/// How far each pixel beyond the edge goes towards the mean colour. Less leaves long streaks.
constexpr float kFading = 0.15F;
constexpr int kCoverQuality = 90;

uint8_t* colour_at(Image& crop, int pixel) { return crop.row(pixel / kCropSide) + ptrdiff_t{3} * (pixel % kCropSide); }
int brightness_at(Image& crop, int pixel) { return std::ranges::max(std::span(colour_at(crop, pixel), 3)); }

/// Calls `visit` with the place of each pixel around this one, and with its own.
void for_each_around(int pixel, const auto& visit) {
  const int x = pixel % kCropSide, y = pixel / kCropSide;
  for (int row = std::max(y - 1, 0); row <= std::min(y + 1, kCropSide - 1); ++row) {
    for (int column = std::max(x - 1, 0); column <= std::min(x + 1, kCropSide - 1); ++column)
      visit(row * kCropSide + column);
  }
}

/// For each row, the black pixels at one end that lie outside the convex hull of all others. So black hair stays.
std::array<float, kCropSide> black_margins(Image& crop, bool is_left) {
  constexpr float kEmpty = 1e6;
  std::array<float, kCropSide> runs{}, margins{};
  for (int y = 0; y < kCropSide; ++y) {
    int run = 0;
    while (run < kCropSide && brightness_at(crop, y * kCropSide + (is_left ? run : kCropSide - 1 - run)) <= kPureBlack)
      ++run;
    runs.at(y) = run < kCropSide ? static_cast<float>(run) : kEmpty;
  }
  for (int half_degrees = -179; half_degrees < 180; ++half_degrees) {
    const float slope = std::tan(static_cast<float>(half_degrees) * std::numbers::pi_v<float> / 360);
    float start = kEmpty;
    for (float y = 0; const float run : runs) start = std::min(start, run - slope * y++);
    for (float y = 0; float& margin : margins) margin = std::max(margin, start + slope * y++);
  }
  return margins;
}

/// Empty if nothing lies beyond the picture.
std::vector<bool> pixels_beyond(Image& crop) {
  const auto left = black_margins(crop, true), right = black_margins(crop, false);
  std::vector<bool> is_beyond(kCropPixels);
  std::vector<int> front;
  for (int pixel = 0; pixel < kCropPixels; ++pixel) {
    const int x = pixel % kCropSide, y = pixel / kCropSide;
    is_beyond[pixel] = static_cast<float>(x + 1) < left.at(y) || static_cast<float>(kCropSide - x) < right.at(y);
    if (is_beyond[pixel]) front.push_back(pixel);
  }
  if (front.empty()) return {};
  for (int step = 0; step < kRippleWidth + kSeamWidth; ++step) {
    for (const int pixel : std::exchange(front, {})) {
      bool is_held_up = false;
      for_each_around(pixel, [&](int other) {
        if (is_beyond[other]) return;
        const bool is_reached = step >= kRippleWidth || brightness_at(crop, other) <= kRipple;
        if (is_reached) is_beyond[front.emplace_back(other)] = true;
        is_held_up = is_held_up || !is_reached;
      });
      if (is_held_up) front.push_back(pixel);
    }
  }
  return is_beyond;
}

/// From the edge outwards, each pixel takes the mean of those around it that lie nearer.
void fade_outwards(Image& crop, const std::vector<bool>& is_beyond) {
  std::vector<int> distances(kCropPixels, kCropPixels), reached;
  std::array<float, 3> usual{};
  for (int pixel = 0; pixel < kCropPixels; ++pixel) {
    if (is_beyond[pixel]) continue;
    distances[reached.emplace_back(pixel)] = 0;
    std::transform(usual.begin(), usual.end(), colour_at(crop, pixel), usual.begin(), std::plus());
  }
  for (float& channel : usual) channel /= static_cast<float>(std::max<size_t>(reached.size(), 1));
  for (size_t next = 0; next < reached.size(); ++next) {
    const int pixel = reached[next];
    std::array<float, 3> sum{};
    float count = 0;
    for_each_around(pixel, [&](int other) {
      if (distances[other] == kCropPixels) distances[reached.emplace_back(other)] = distances[pixel] + 1;
      if (distances[other] >= distances[pixel]) return;
      std::transform(sum.begin(), sum.end(), colour_at(crop, other), sum.begin(), std::plus());
      ++count;
    });
    if (count == 0) continue;
    std::ranges::transform(sum, usual, colour_at(crop, pixel), [&](float near, float far) {
      return static_cast<uint8_t>(std::lround(std::lerp(near / count, far, kFading)));
    });
  }
}

}  // namespace

std::string without_black_edges(std::string crop) {
  if (crop.empty()) return crop;
  Image image = decode_photo(crop);
  const ImageView view = image.view();
  if (view.width != kCropSide || view.height != kCropSide || view.row_bytes(0) != 3 * kCropSide) return crop;
  const std::vector<bool> is_beyond = pixels_beyond(image);
  if (is_beyond.empty()) return crop;
  fade_outwards(image, is_beyond);
  return encode_jpeg(view, kCoverQuality);
}

}  // namespace l1face
