#include "render/window/fonts.h"

#include <backends/imgui_impl_opengl3.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "render/overlay/utf8.h"

namespace l1face::render {
namespace {

struct Cut {
  float pixels;
  bool bold;
};
constexpr std::array<Cut, 4> kCuts{{{12, false}, {14, false}, {15, true}, {19, true}}};  // In the order of Style.

/// A font with no glyphs to speak of, to which ours are added.
ImFont* add_blank_font(ImFontAtlas& atlas, int line_height) {
  static constexpr ImWchar kSpace[] = {' ', ' ', 0};
  ImFontConfig config;
  config.SizePixels = static_cast<float>(line_height);
  config.GlyphRanges = kSpace;
  return atlas.AddFontDefault(&config);
}

}  // namespace

Fonts::Fonts() {
  for (ImWchar character = ' '; character <= '~'; ++character) characters_.insert(character);
  need("…·\uFFFD");
}

void Fonts::need(std::string_view utf8) {
  for (const char32_t character : decode_utf8(utf8)) {
    if (character < ' ' || character > IM_UNICODE_CODEPOINT_MAX) continue;
    if (characters_.insert(static_cast<ImWchar>(character)).second) complete_ = false;
  }
}

void Fonts::update(float scale) {
  if (complete_ && scale == scale_) return;
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  atlas.Clear();
  std::vector<std::pair<int, Image>> glyphs;
  for (size_t style = 0; style < kCuts.size(); ++style) {
    Typesetter& typesetter = kCuts[style].bold ? bold_ : regular_;
    const int pixels = static_cast<int>(std::lround(kCuts[style].pixels * scale));
    fonts_[style] = add_blank_font(atlas, typesetter.render("", pixels).height());
    for (const ImWchar character : characters_) {
      Image ink = typesetter.render(std::u32string(1, character), pixels);
      const int place = atlas.AddCustomRectFontGlyph(fonts_[style], character, ink.width() + 1, ink.height() + 1,
                                                     static_cast<float>(ink.width() - 1));
      glyphs.emplace_back(place, std::move(ink));
    }
  }
  unsigned char* sheet = nullptr;
  int width = 0;
  int height = 0;
  atlas.GetTexDataAsAlpha8(&sheet, &width, &height);
  for (auto& [place, ink] : glyphs) {
    const ImFontAtlasCustomRect& at = *atlas.GetCustomRectByIndex(place);
    for (int y = 0; y < ink.height(); ++y) std::copy_n(ink.row(y), ink.width(), sheet + (at.Y + y) * width + at.X);
  }
  ImGui::GetIO().FontDefault = (*this)[Style::body];
  ImGui_ImplOpenGL3_DestroyFontsTexture();
  ImGui_ImplOpenGL3_CreateFontsTexture();
  scale_ = scale;
  complete_ = true;
}

}  // namespace l1face::render
