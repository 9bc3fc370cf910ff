#include "render/overlay/annotator.h"

#include <algorithm>
#include <cmath>

namespace l1face {
namespace {

/// Solves yuv_to_rgb() for Y, U and V. Red has no U in it, and blue no V.
std::array<float, 3> to_yuv(Rgb colour, ColourSpace space) {
  const auto [r, g, b] = yuv_to_rgb(space);
  const float red = colour.red - r[3];
  const float green = colour.green - g[3];
  const float blue = colour.blue - b[3];
  const float luma = (green - g[1] / b[1] * blue - g[2] / r[2] * red) / (1 - g[1] / b[1] - g[2] / r[2]);
  return {luma / g[0], (blue - luma) / b[1], (red - luma) / r[2]};
}

void blend(uint8_t& sample, float value, float opacity) {
  sample = static_cast<uint8_t>(std::lrint(sample + (value - sample) * opacity));
}

/// Lays `colour` over the pixels of `area`, each with the opacity that `cover(x, y)` gives. It passes over
/// `hollow`, where that must be 0.
template <class Cover>
void paint(Image& frame, const Box& area, Rgb colour, const Cover& cover, const Box& hollow = {}) {
  const Box part = intersection(area, {0, 0, static_cast<float>(frame.width()), static_cast<float>(frame.height())});
  if (part.area() == 0 || std::isnan(part.area())) return;
  const ImageView view = frame.view();
  const auto [luma, u, v] = to_yuv(colour, view.colour);
  const int right = std::min(static_cast<int>(std::ceil(part.right())), frame.width());
  const int bottom = std::min(static_cast<int>(std::ceil(part.bottom())), frame.height());
  const Box skipped = intersection(hollow, part);
  const int resume = static_cast<int>(skipped.area() > 0 ? skipped.right() : 0) & ~1;
  for (int top = static_cast<int>(part.y) & ~1; top < bottom; top += 2) {
    uint8_t* luma_rows = frame.row(top);
    uint8_t* u_row = frame.row(top / 2, 1);
    uint8_t* v_row = frame.row(top / 2, 2);
    const bool is_hollow = top >= skipped.y && top + 2 <= skipped.bottom();
    for (int left = static_cast<int>(part.x) & ~1; left < right; left += 2) {
      if (is_hollow && left >= skipped.x) left = std::max(left, resume);
      float total = 0;
      for (int y = top; y < std::min(top + 2, bottom); ++y) {
        for (int x = left; x < std::min(left + 2, right); ++x) {
          const float opacity = cover(x, y);
          if (opacity > 0) blend(luma_rows[(y - top) * view.planes[0].stride + x], luma, opacity);
          total += opacity;
        }
      }
      if (total == 0) continue;
      blend(u_row[left / 2], u, total / 4);
      blend(v_row[left / 2], v, total / 4);
    }
  }
}

/// How far the centre of a pixel lies outside a box with rounded corners. Negative inside.
float distance_outside(const Box& box, float radius, int x, int y) {
  const float across = std::abs(x + 0.5F - box.centre().x) - box.width / 2 + radius;
  const float down = std::abs(y + 0.5F - box.centre().y) - box.height / 2 + radius;
  return (across > 0 && down > 0 ? std::sqrt(across * across + down * down) : std::max(across, down)) - radius;
}

float smooth_edge(float distance) { return std::clamp(0.5F - distance, 0.0F, 1.0F); }

void draw_outline(Image& frame, const Box& box, float thickness, Rgb colour, float opacity) {
  const float radius = std::min(box.width, box.height) / 10;
  const float inset = thickness / 2 + 1 + 0.3F * radius;  // A rounded corner cuts in by 0.293 of its radius.
  const Box hollow =
      Box::around(box.centre(), std::max(box.width - 2 * inset, 0.0F), std::max(box.height - 2 * inset, 0.0F));
  paint(
      frame, Box::around(box.centre(), box.width + thickness + 2, box.height + thickness + 2), colour,
      [&](int x, int y) {
        return opacity * smooth_edge(std::abs(distance_outside(box, radius, x, y)) - thickness / 2);
      },
      hollow);
}

/// Centres a label above the face, or below it if there is no room.
void draw_label(Image& frame, const Annotation& annotation, const ImageView& text, float gap) {
  const int padding = text.height / 3;
  const int width = text.width + 2 * padding;
  const auto inside = [](float at, int room) { return static_cast<int>(std::clamp<float>(at, 0, std::max(room, 0))); };
  const float above = annotation.box.y - gap - text.height;
  const int left = inside(annotation.box.centre().x - width / 2.0F, frame.width() - width);
  const int top = inside(above >= 0 ? above : annotation.box.bottom() + gap, frame.height() - text.height);

  const Box plate{static_cast<float>(left), static_cast<float>(top), static_cast<float>(width),
                  static_cast<float>(text.height)};
  paint(frame, plate, annotation.colour,
        [&](int x, int y) { return smooth_edge(distance_outside(plate, plate.height / 4, x, y)); });
  paint(frame, plate, kLabelInk, [&](int x, int y) {
    const int column = x - left - padding;
    return y >= top && column >= 0 && column < text.width ? text.planes[0].row(y - top)[column] / 255.0F : 0;
  });
}

}  // namespace

void Annotator::draw(Image& canvas, std::span<const Annotation> annotations) {
  const int font_size = std::max(11, std::min(canvas.width(), canvas.height()) / 34);
  const float thickness = std::max(1.5F, font_size / 8.0F);
  for (const Annotation& annotation : annotations) {
    draw_outline(canvas, annotation.box, thickness + 2, kLabelInk, 0.35F);  // Sets it off from a light background.
    draw_outline(canvas, annotation.box, thickness, annotation.colour, 1);
  }
  for (const Annotation& annotation : annotations) {
    draw_label(canvas, annotation, lettering(annotation.label, font_size).view(), 2 * thickness);
  }
}

const Image& Annotator::lettering(const std::string& text, int pixels) {
  constexpr size_t kMaxRemembered = 512;
  if (letterings_.size() > kMaxRemembered) letterings_.clear();
  Image& image = letterings_[{text, pixels}];
  if (image.empty()) image = typesetter_.render(text, pixels);
  return image;
}

}  // namespace l1face
