#include "engine/vision/outfit.h"

#include <algorithm>
#include <numeric>

#include "engine/vision/roll.h"
#include "engine/vision/warp.h"

namespace l1face {
namespace {

// From the face's centre, in its sides. Wider parts hold more of the room, which all who sit there share.
constexpr Box kHairPart{-0.22F, -0.75F, 0.44F, 0.22F};
constexpr Box kClothesPart{-0.7F, 0.8F, 1.4F, 0.7F};
constexpr int kPartColumns = 12;
constexpr int kPartRows = 6;
/// A part of which the picture shows less is not known.
constexpr float kLeastShareSeen = 0.3F;
/// Hue tells people apart better than light, which changes as they move.
constexpr float kHueWeight = 1.5F;
/// Keeps the noise of a dark part from counting as a large share of its light.
constexpr float kLeastLight = 40;

}  // namespace

Outfit::Outfit(const ImageView& image, const Face& face)
    : hair_(colours_in(image, face, kHairPart)), clothes_(colours_in(image, face, kClothesPart)) {}

std::optional<Outfit::Colours> Outfit::colours_in(const ImageView& image, const Face& face, const Box& part) {
  const Similarity to_image =
      turning(face.roll, face.box.side() * part.width / kPartColumns,
              {-part.x / part.width * kPartColumns, -part.y / part.height * kPartRows}, face.box.centre());
  WarpedPicture picture(image, to_image.inverse(), ChannelOrder::rgb);
  picture.take_one_sample_a_pixel();
  std::array<std::array<float, kPartColumns * kPartRows>, 3> samples;
  size_t count = 0;
  for (int y = 0; y < kPartRows; ++y) {
    std::array<float, 3 * kPartColumns + 1> row;
    picture.read(y, {0, kPartColumns}, row.data());
    for (int x = 0; x < kPartColumns; ++x) {
      if (!picture.is_inside(to_image({static_cast<float>(x), static_cast<float>(y)}))) continue;
      const float* rgb = &row[3 * x];
      samples[0][count] = (rgb[0] + 2 * rgb[1] + rgb[2]) / 4;
      samples[1][count] = kHueWeight * (rgb[0] - rgb[1]);
      samples[2][count++] = kHueWeight * (rgb[2] - rgb[1]);
    }
  }
  if (static_cast<float>(count) < kLeastShareSeen * kPartColumns * kPartRows) return std::nullopt;
  Colours colours;
  for (size_t c = 0; c < colours.size(); ++c) {
    std::ranges::sort(std::span(samples[c]).first(count));
    for (size_t i = 0; i < colours[c].size(); ++i)
      colours[c][i] = samples[c][count * (i + 1) / (colours[c].size() + 1)];
  }
  return colours;
}

float Outfit::difference(const Outfit& other) const {
  std::optional<float> most;
  for (const auto part : {&Outfit::hair_, &Outfit::clothes_}) {
    if (!(this->*part) || !(other.*part)) continue;
    const Colours &ours = *(this->*part), &theirs = *(other.*part);
    std::array<float, std::tuple_size_v<Colours::value_type>> shares{};
    for (size_t i = 0; i < shares.size(); ++i) {
      for (size_t c = 0; c < ours.size(); ++c) shares[i] += std::abs(ours[c][i] - theirs[c][i]);
      shares[i] /= 2 * kLeastLight + ours[0][i] + theirs[0][i];
    }
    // A box that shifts brings some forehead or wall into the hair, so there only the medians count.
    const float mean = std::reduce(shares.begin(), shares.end()) / static_cast<float>(shares.size());
    most = std::max(most.value_or(0), part == &Outfit::hair_ ? shares[shares.size() / 2] : mean);
  }
  return most.value_or(INFINITY);
}

}  // namespace l1face
