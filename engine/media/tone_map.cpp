// The curves are those of ITU-R BT.2100, the level of white that of BT.2408, and the primaries' matrix that of BT.2087.
#include "engine/media/tone_map.h"

#include <algorithm>
#include <cmath>

namespace l1face {
namespace {

using Triple = std::array<float, 3>;

constexpr float kWhiteNits = 203;
constexpr float kHlgPeakNits = 1000;
/// Light up to this share of white keeps its level. Higher keeps faces brighter, and leaves less room for highlights.
constexpr float kKnee = 0.6F;
constexpr std::array<Triple, 3> kTo709{
    {{1.6605F, -0.5876F, -0.0728F}, {-0.1246F, 1.1329F, -0.0083F}, {-0.0182F, -0.1006F, 1.1187F}}};

/// A function from 0 to 1, as a table.
class Curve {
 public:
  explicit Curve(float (*function)(float)) {
    for (size_t i = 0; i < values_.size(); ++i) values_[i] = function(static_cast<float>(i) / kLast);
  }
  float operator()(float x) const { return values_[std::lrint(std::clamp(x, 0.0F, 1.0F) * kLast)]; }

 private:
  static constexpr int kLast = 4095;
  std::array<float, kLast + 1> values_{};
};

float hlg_scene_light(float signal) {
  constexpr float kA = 0.17883277F, kB = 0.28466892F, kC = 0.55991073F;
  return signal <= 0.5F ? signal * signal / 3 : (std::exp((signal - kC) / kA) + kB) / 12;
}

float pq_light(float signal) {
  constexpr float kM1 = 0.1593017578F, kM2 = 78.84375F, kC1 = 0.8359375F, kC2 = 18.8515625F, kC3 = 18.6875F;
  const float root = std::pow(signal, 1 / kM2);
  return 10000 / kWhiteNits * std::pow(std::max(root - kC1, 0.0F) / (kC2 - kC3 * root), 1 / kM1);
}

float weighted(const Triple& weights, const Triple& rgb) {
  return weights[0] * rgb[0] + weights[1] * rgb[1] + weights[2] * rgb[2];
}

/// From HDR's signals to SDR's, both from 0 to 1. `signal` takes the square root of the light, which spreads the
/// shadows over its table.
Triple map_colour(Triple rgb, HdrCurve curve, const Curve& signal, bool is_bt2020 = true) {
  static const Curve kHlg(hlg_scene_light), kPq(pq_light);
  static const Curve kHlgGain([](float root) { return kHlgPeakNits / kWhiteNits * std::pow(root, 0.4F); });
  for (float& value : rgb) value = curve == HdrCurve::hlg ? kHlg(value) : kPq(value);
  float gain = curve == HdrCurve::hlg ? kHlgGain(std::sqrt(weighted({0.2627F, 0.678F, 0.0593F}, rgb))) : 1;
  if (is_bt2020) rgb = {weighted(kTo709[0], rgb), weighted(kTo709[1], rgb), weighted(kTo709[2], rgb)};
  if (const float over = gain * std::ranges::max(rgb) - kKnee; over > 0)
    gain *= (kKnee + (1 - kKnee) * over / (over + 1 - kKnee)) / (kKnee + over);
  for (float& value : rgb) value = signal(std::sqrt(std::max(gain * value, 0.0F)));
  return rgb;
}

}  // namespace

std::optional<HdrCurve> hdr_curve(int transfer) {
  constexpr int kPq = 16, kHlg = 18;
  if (transfer != kPq && transfer != kHlg) return std::nullopt;
  return transfer == kPq ? HdrCurve::pq : HdrCurve::hlg;
}

void tone_map_bgr(Image& bgr, HdrCurve curve, bool is_bt2020) {
  static const Curve kSrgb([](float root) {
    return root * root <= 0.0031308F ? 12.92F * root * root : 1.055F * std::pow(root, 2 / 2.4F) - 0.055F;
  });
  for (int y = 0; y < bgr.height(); ++y) {
    uint8_t* pixel = bgr.row(y);
    for (int x = 0; x < bgr.width(); ++x, pixel += 3) {
      const Triple rgb = map_colour({pixel[2] / 255.0F, pixel[1] / 255.0F, pixel[0] / 255.0F}, curve, kSrgb, is_bt2020);
      for (int channel = 0; channel < 3; ++channel)
        pixel[2 - channel] = static_cast<uint8_t>(std::lrint(255 * rgb[channel]));
    }
  }
}

void tone_map(const ImageView& hdr, HdrCurve curve, Image& sdr) {
  static const Curve kGamma([](float root) { return std::pow(root, 2 / 2.4F); });
  if (sdr.width() != hdr.width || sdr.height() != hdr.height)
    sdr = Image(PixelFormat::i420, hdr.width, hdr.height, {ColourSpace::Matrix::bt709, false});
  const auto to_rgb = yuv_to_rgb(hdr.colour);
  const bool is_nv12 = hdr.format == PixelFormat::nv12;
  for (int top = 0; top < hdr.height; top += 2) {
    const int chroma_row = top / 2;
    for (int left = 0; left < hdr.width; left += 2) {
      const float u = hdr.planes[1].row(chroma_row)[is_nv12 ? left : left / 2];
      const float v = is_nv12 ? hdr.planes[1].row(chroma_row)[left + 1] : hdr.planes[2].row(chroma_row)[left / 2];
      float blue = 0, red = 0;
      for (int corner = 0; corner < 4; ++corner) {
        const int x = std::min(left + corner % 2, hdr.width - 1), y = std::min(top + corner / 2, hdr.height - 1);
        const float luma = hdr.planes[0].row(y)[x];
        const auto signal = [&](const auto& row) { return (row[0] * luma + row[1] * u + row[2] * v + row[3]) / 255; };
        const Triple rgb = map_colour({signal(to_rgb[0]), signal(to_rgb[1]), signal(to_rgb[2])}, curve, kGamma);
        const float grey = weighted({0.2126F, 0.7152F, 0.0722F}, rgb);
        sdr.row(y)[x] = static_cast<uint8_t>(std::lrint(16 + 219 * grey));
        blue += (rgb[2] - grey) / 1.8556F / 4;
        red += (rgb[0] - grey) / 1.5748F / 4;
      }
      sdr.row(top / 2, 1)[left / 2] = static_cast<uint8_t>(std::lrint(128 + 224 * blue));
      sdr.row(top / 2, 2)[left / 2] = static_cast<uint8_t>(std::lrint(128 + 224 * red));
    }
  }
}

}  // namespace l1face
