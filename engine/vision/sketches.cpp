#include "engine/vision/sketches.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

namespace l1face {
namespace {

/// Three channels and a spare lane.
using Pixel [[gnu::vector_size(16)]] = float;

constexpr int kSketchSide = 112;
constexpr Pixel kSkin{190, 142, 118};
constexpr Pixel kHair{65, 50, 40};

class Painter {
 public:
  explicit Painter(int seed) : random_(static_cast<unsigned>(seed)) {}

  // The standard's distributions differ between libraries, and its engines do not.
  float between(float low, float high) {
    return std::lerp(low, high, static_cast<float>(static_cast<double>(random_()) / std::mt19937::max()));
  }

  void fill(Pixel colour) { std::ranges::fill(pixels_, colour); }

  /// Its edge fades over twice `softness` pixels.
  void ellipse(Point centre, Point radii, Pixel colour, float softness) {
    for_each_pixel([&](Point at, Pixel& pixel) {
      const float reach = std::hypot((at.x - centre.x) / radii.x, (at.y - centre.y) / radii.y);
      pixel +=
          std::clamp((1 - reach) * std::min(radii.x, radii.y) / (2 * softness) + 0.5F, 0.0F, 1.0F) * (colour - pixel);
    });
  }

  /// Varies the brightness smoothly over so many `cells` a side, by up to the share `depth`, and the hue by less.
  void mottle(int cells, float depth) {
    std::vector<Pixel> grid(static_cast<size_t>(cells + 1) * (cells + 1));
    for (Pixel& gain : grid) {
      gain = Pixel{} + between(1 - depth, 1 + depth);
      for (int c = 0; c < 3; ++c) gain[c] += between(-depth, depth) / 4;
    }
    for_each_pixel([&](Point at, Pixel& pixel) {
      const Point place{at.x * static_cast<float>(cells) / kSketchSide, at.y * static_cast<float>(cells) / kSketchSide};
      const auto along = [&](int row) {
        const Pixel* left = &grid[row * (cells + 1) + static_cast<int>(place.x)];
        return left[0] + (place.x - std::floor(place.x)) * (left[1] - left[0]);
      };
      const Pixel upper = along(static_cast<int>(place.y));
      pixel *= upper + (place.y - std::floor(place.y)) * (along(static_cast<int>(place.y) + 1) - upper);
    });
  }

  Image picture(bool inverted) {
    Image image(PixelFormat::rgb, kSketchSide, kSketchSide);
    for_each_pixel([&](Point at, Pixel& pixel) {
      const int y = static_cast<int>(at.y);
      uint8_t* out = image.row(inverted ? kSketchSide - 1 - y : y) + 3 * static_cast<int>(at.x);
      for (int c = 0; c < 3; ++c) out[c] = static_cast<uint8_t>(std::clamp<float>(pixel[c], 0, 255));
    });
    return image;
  }

 private:
  template <class Visit>
  void for_each_pixel(Visit visit) {
    for (int y = 0; y < kSketchSide; ++y) {
      for (int x = 0; x < kSketchSide; ++x)
        visit(Point{static_cast<float>(x), static_cast<float>(y)}, pixels_[y * kSketchSide + x]);
    }
  }

  std::mt19937 random_;
  std::vector<Pixel> pixels_ = std::vector<Pixel>(size_t{kSketchSide} * kSketchSide);
};

Pixel paint_head(Painter& painter, float softness) {
  const Pixel skin = kSkin * painter.between(0.5F, 1.15F);
  painter.fill(kHair * painter.between(0.3F, 2.5F));
  painter.ellipse({56, 62}, {painter.between(40, 50), painter.between(54, 62)}, skin, softness);
  return skin;
}

void paint_blurred_face(Painter& painter) {
  const Pixel skin = paint_head(painter, 10);
  const float size = painter.between(0.8F, 1.4F);
  for (const float x : {38.0F, 74.0F}) painter.ellipse({x, 50}, {10 * size, 7 * size}, skin * 0.45F, 6 * size);
  painter.ellipse({56, 75}, {9 * size, 4 * size}, skin * 0.75F, 4 * size);
  painter.ellipse({56, 92}, {16 * size, 5 * size}, skin * 0.6F, 5 * size);
  painter.mottle(6, 0.17F);
}

void paint_sharp_face(Painter& painter) {
  const Pixel skin = paint_head(painter, 2);
  const float brow = painter.between(39, 44);
  const Point eye{painter.between(6.5F, 9), painter.between(2, 3.6F)};
  for (const float x : {kSketchLandmarks[0].x, kSketchLandmarks[1].x}) {
    painter.ellipse({x, 50}, {13, 8}, skin * 0.7F, 4);
    painter.ellipse({x, brow}, {11, 2.5F}, kHair, 1.3F);
    painter.ellipse({x, 50.3F}, {eye.x + 1, eye.y + 0.5F}, skin * 0.3F, 1);
    painter.ellipse({x, 52}, eye, skin * 0.4F + 90, 0.7F);
    painter.ellipse({x, 51.5F}, {3.4F, eye.y + 0.3F}, kHair * 0.6F, 0.7F);
  }
  painter.ellipse({56, 73}, {painter.between(9, 14), 6}, skin * 0.72F, 2.5F);
  painter.ellipse({56, 65}, {4.5F, 11}, skin * 1.1F, 3);
  const Point mouth{painter.between(14, 19), painter.between(2.5F, 5.5F)};
  painter.ellipse({56, 92.5F}, mouth, skin * Pixel{0.85F, 0.65F, 0.8F}, 1.3F);
  painter.ellipse({56, 92}, {mouth.x - 2, 1.2F}, skin * 0.35F, 1);
  painter.mottle(3, 0.12F);
  painter.mottle(12, 0.07F);
  painter.mottle(50, 0.04F);
}

}  // namespace

Image draw_sketch(Sketch kind, int number) {
  Painter painter(1 + 4 * number + static_cast<int>(kind));
  if (kind == Sketch::blotches) {
    painter.fill(kSkin * painter.between(0.35F, 1));
    painter.mottle(3 + number * (number + 1) / 2, 0.7F);
  } else if (kind == Sketch::blurred_face) {
    paint_blurred_face(painter);
  } else {
    paint_sharp_face(painter);
  }
  return painter.picture(kind == Sketch::inverted_face);
}

}  // namespace l1face
