#include "render/window/lettering.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace l1face::render {
namespace {

constexpr std::array<float, 4> kFontSizes{12, 14, 15, 19};  // In the order of Style.

Image white_with_alpha(Image ink) {
  Image white(PixelFormat::rgba, ink.width(), ink.height());
  for (int y = 0; y < ink.height(); ++y) {
    std::fill_n(white.row(y), 4 * ink.width(), 255);
    for (int x = 0; x < ink.width(); ++x) white.row(y)[4 * x + 3] = ink.row(y)[x];
  }
  return white;
}

}  // namespace

void Lettering::next_frame(float scale) {
  const bool rescaled = std::exchange(scale_, scale) != scale;
  std::erase_if(lines_, [&](const auto& entry) { return rescaled || !entry.second.used; });
  for (auto& [key, line] : lines_) line.used = false;
}

Texture& Lettering::texture(std::string_view utf8, Style style) {
  std::optional<Texture>& texture = line(utf8, style).texture;
  if (!texture) texture.emplace(white_with_alpha(typesetter(style).render(utf8, pixels(style))));
  return *texture;
}

Lettering::Line& Lettering::line(std::string_view utf8, Style style) {
  const auto [place, is_new] = lines_.try_emplace({style, std::string(utf8)});
  Line& line = place->second;
  if (is_new) line.width = typesetter(style).width(utf8, pixels(style));
  line.used = true;
  return line;
}

int Lettering::pixels(Style style) const {
  return static_cast<int>(std::lround(kFontSizes[static_cast<size_t>(style)] * scale_));
}

}  // namespace l1face::render
