#include "engine/vision/quality.h"

#include <numeric>

#include "engine/core/vectors.h"
#include "engine/vision/warp.h"

namespace l1face {
namespace {

/// Every face is judged at this size, so that sharpness means the same for near and far ones.
constexpr int kSide = 40;
constexpr Landmarks kLayout{{{11.5F, 13}, {27.5F, 13}, {19.5F, 22}, {13, 31}, {26, 31}}};

using Luma = std::array<std::array<float, kSide>, kSide>;

/// From nearly 0 at `bad` to 1 at `good`. It never reaches 0, so that the least bad of bad frames still wins.
float ramp(float value, float bad, float good) { return std::clamp((value - bad) / (good - bad), 0.05F, 1.0F); }

float square(float value) { return value * value; }

/// Sums `term(x, y)` inside a margin. Each column has its own sum, so that the compiler can use vectors.
template <class Term>
float sum_within(int margin, Term term) {
  std::array<float, kSide> sums{};
  for (int y = margin; y < kSide - margin; ++y) {
    for (int x = margin; x < kSide - margin; ++x) sums[x] += term(x, y);
  }
  return std::reduce(sums.begin(), sums.end());
}

/// Fine detail as a share of coarse, along the worse axis: motion blurs only one.
float sharpness_of(const Luma& luma) {
  const auto detail_along = [&](int right, int down) {
    const float fine = sum_within(2, [&](int x, int y) {
      return square(luma[y - down][x - right] - 2 * luma[y][x] + luma[y + down][x + right]);
    });
    const float coarse = sum_within(
        2, [&](int x, int y) { return square(luma[y - 2 * down][x - 2 * right] - luma[y + 2 * down][x + 2 * right]); });
    return fine / (coarse + 1e-3F);
  };
  return ramp(std::sqrt(std::min(detail_along(1, 0), detail_along(0, 1))), 0.08F, 0.36F);
}

float exposure_of(const Luma& luma) {
  const float sum = sum_within(0, [&](int x, int y) { return luma[y][x]; });
  const float squares = sum_within(0, [&](int x, int y) { return square(luma[y][x]); });
  const float burnt = sum_within(0, [&](int x, int y) { return static_cast<float>(luma[y][x] > 250); });
  constexpr float kCount = kSide * kSide;
  const float contrast = std::sqrt(std::max(squares / kCount - square(sum / kCount), 0.0F));
  return ramp(contrast, 2, 16) * ramp(burnt / kCount, 0.8F, 0.2F);
}

/// A turned head's landmarks fit a frontal layout badly.
float pose_of(const Landmarks& landmarks, const Similarity& placement) {
  float misfit = 0;
  for (size_t i = 0; i < landmarks.size(); ++i) misfit += square(distance(placement(landmarks[i]), kLayout[i]));
  return ramp(std::sqrt(misfit / 5), 9, 1.8F);
}

/// The detector's doubt is the best sign of a hand or a microphone in the way.
float visibility_of(const ImageView& image, const Face& face) {
  const Box picture{0, 0, static_cast<float>(image.width), static_cast<float>(image.height)};
  return ramp(face.score, kWeakScore, kPlainScore) *
         ramp(intersection(face.box, picture).area() / face.box.area(), 0.5F, 0.95F);
}

/// The mean colour of some of a thumbnail's cells.
struct Patch {
  Patch(const FaceThumbnail::Values& sums, int left, int top, int columns, int rows) {
    for (int y = top; y < top + rows; ++y) {
      for (int x = left; x < left + columns; ++x) {
        const float* cell = &sums[3 * (y * FaceThumbnail::kSide + x)];
        light += (cell[0] + cell[1] + cell[2]) / static_cast<float>(columns * rows);
        warmth += (cell[0] - cell[2]) / static_cast<float>(columns * rows);
      }
    }
    warmth /= light;
  }

  float light = 1;
  float warmth = 0;  ///< Red over blue, as a share of the light. Any skin has some, whatever its tone.
};

Covering covering_of(const FaceThumbnail::Values& sums) {
  // Looser limits take beards and coloured light for masks, and deep-set eyes for glasses.
  constexpr float kLeastSkinWarmth = 0.07F;
  constexpr float kMaskWarmthShare = 0.25F;
  constexpr float kGlassesLightShare = 0.36F;
  const Patch between_eyes(sums, 4, 2, 2, 2);
  const std::array lower{Patch(sums, 2, 6, 2, 1), Patch(sums, 4, 6, 2, 1), Patch(sums, 6, 6, 2, 1),
                         Patch(sums, 3, 7, 4, 2)};
  if (between_eyes.warmth > kLeastSkinWarmth &&
      std::ranges::max(lower, {}, &Patch::warmth).warmth < kMaskWarmthShare * between_eyes.warmth)
    return Covering::mask;
  const auto is_dark = [&](int left) {
    return Patch(sums, left, 3, 2, 1).light < kGlassesLightShare * Patch(sums, left, 6, 2, 1).light;
  };
  return is_dark(2) && is_dark(6) ? Covering::dark_glasses : Covering::none;
}

}  // namespace

FaceThumbnail::FaceThumbnail(const Values& colours) : values_(colours) {
  const float mean = std::reduce(values_.begin(), values_.end()) / static_cast<float>(values_.size());
  for (float& value : values_) value -= mean;
  const float length = std::sqrt(likeness(*this) + 1e-6F);
  for (float& value : values_) value /= length;
}

float FaceThumbnail::likeness(const FaceThumbnail& other) const { return dot(values_, other.values_); }

FaceLook look_at(const ImageView& image, const Face& face) {
  const Similarity placement = Similarity::fit(face.landmarks, kLayout);
  WarpedPicture picture(image, placement, ChannelOrder::rgb);
  picture.take_one_sample_a_pixel();
  Luma luma;
  FaceThumbnail::Values colours{};
  constexpr int kCell = kSide / FaceThumbnail::kSide;
  for (int top = 0; top < kSide; top += kCell) {
    std::array<float, 3 * kSide> columns{};
    for (int y = top; y < top + kCell; ++y) {
      std::array<float, 3 * kSide + 1> row;
      picture.read(y, {0, kSide}, row.data());
      for (int x = 0; x < kSide; ++x)
        luma[y][x] = 0.299F * row[3 * x] + 0.587F * row[3 * x + 1] + 0.114F * row[3 * x + 2];
      for (size_t i = 0; i < columns.size(); ++i) columns[i] += row[i];
    }
    float* cells = &colours[3 * (top / kCell) * FaceThumbnail::kSide];
    for (int x = 0; x < kSide; ++x) {
      for (int c = 0; c < 3; ++c) cells[3 * (x / kCell) + c] += columns[3 * x + c];
    }
  }
  return {{ramp(face.box.height, 12, 64), sharpness_of(luma), pose_of(face.landmarks, placement), exposure_of(luma),
           visibility_of(image, face)},
          FaceThumbnail(colours),
          covering_of(colours)};
}

}  // namespace l1face
