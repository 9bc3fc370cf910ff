// Lines of text as textures. Dear ImGui's own text is not used, since it neither shapes nor finds fonts.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "render/overlay/typesetter.h"
#include "render/window/texture.h"

namespace l1face::render {

enum class Style { small, body, strong, figure };

/// Keeps each line for as long as every frame asks for it.
class Lettering {
 public:
  /// Call between frames.
  void next_frame(float scale);

  int width(std::string_view utf8, Style style) { return line(utf8, style).width; }
  int height(Style style) const { return Typesetter::height(pixels(style)); }
  /// White, with the ink as its alpha. It lasts through this frame.
  Texture& texture(std::string_view utf8, Style style);

 private:
  struct Line {
    int width = 0;
    bool used = false;
    std::optional<Texture> texture;  ///< Absent from a line that was only measured.
  };

  Line& line(std::string_view utf8, Style style);
  int pixels(Style style) const;
  Typesetter& typesetter(Style style) { return style >= Style::strong ? bold_ : regular_; }

  Typesetter regular_{Typesetter::Weight::regular};
  Typesetter bold_{Typesetter::Weight::bold};
  std::map<std::pair<Style, std::string>, Line> lines_;
  float scale_ = 1;
};

}  // namespace l1face::render
