#include "render/veil.h"

#include <algorithm>

#include "render/layout.h"
#include "render/samples.h"

namespace l1face::render {
namespace {

constexpr float kMargin = 0.2F;  // Of the face's longer side.

Rgba mean_colour(const Samples& picture, const Box& area) {
  constexpr int kTaps = 16;
  int red = 0, green = 0, blue = 0;
  const auto tap = [](float start, float length, int index, int limit) {
    return static_cast<int>(std::clamp(start + length * (index + 0.5F) / kTaps, 0.0F, limit - 1.0F));
  };
  for (int y = 0; y < kTaps; ++y) {
    for (int x = 0; x < kTaps; ++x) {
      const Rgba pixel =
          pixel_at(picture, tap(area.x, area.width, x, picture.width), tap(area.y, area.height, y, picture.height));
      red += pixel.red;
      green += pixel.green;
      blue += pixel.blue;
    }
  }
  const auto mean = [](int sum) { return static_cast<uint8_t>(sum / (kTaps * kTaps)); };
  return {mean(red), mean(green), mean(blue), 255};
}

Veil veil_over(const Samples& picture, const Box& face) {
  Veil veil{grown(face, kMargin * face.side())};
  const float width = veil.box.width / Veil::kCells;
  const float height = veil.box.height / Veil::kCells;
  for (int y = 0; y < Veil::kCells; ++y) {
    for (int x = 0; x < Veil::kCells; ++x)
      veil.colours[y][x] = mean_colour(picture, {veil.box.x + x * width, veil.box.y + y * height, width, height});
  }
  return veil;
}

}  // namespace

std::vector<Veil> veils_for(const Source& source) {
  const Samples picture = samples_of(source.frame->view());
  std::vector<Veil> veils;
  veils.reserve(source.glimpses.size() + source.faces.size());
  for (const Box& glimpse : source.glimpses) veils.push_back(veil_over(picture, glimpse));
  for (const Face& face : source.faces) {
    if (!face.name) veils.push_back(veil_over(picture, face.box));
  }
  return veils;
}

}  // namespace l1face::render
