// Dear ImGui's fonts, made from the system's. Its atlas is fixed once built, and all of CJK would not fit, so it holds
// only the characters met so far, and is built again when a new one turns up.
#pragma once

#include <imgui.h>

#include <array>
#include <set>
#include <string_view>

#include "render/overlay/typesetter.h"

namespace l1face::render {

enum class Style { small, body, strong, figure };

class Fonts {
 public:
  Fonts();

  /// Asks for these characters, which can be drawn after the next update().
  void need(std::string_view utf8);
  bool complete() const { return complete_; }
  /// Call between frames.
  void update(float scale);

  ImFont* operator[](Style style) const { return fonts_[static_cast<size_t>(style)]; }

 private:
  Typesetter regular_{Typesetter::Weight::regular};
  Typesetter bold_{Typesetter::Weight::bold};
  std::set<ImWchar> characters_;
  std::array<ImFont*, 4> fonts_{};
  float scale_ = 0;
  bool complete_ = false;
};

}  // namespace l1face::render
