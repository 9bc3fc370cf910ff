// Draws text and shapes into the current Dear ImGui window, in pixels.
#pragma once

#include <imgui.h>
#include <l1face/geometry.h>

#include <string>

#include "render/window/fonts.h"
#include "render/window/texture.h"

namespace l1face::render {

inline ImVec2 top_left(const Box& box) { return {box.x, box.y}; }
inline ImVec2 bottom_right(const Box& box) { return {box.right(), box.bottom()}; }

struct Text {
  std::string words;
  Style style = Style::body;
  ImU32 colour = 0;
};

class Canvas {
 public:
  Canvas(Fonts& fonts, float scale) : fonts_(fonts), scale_(scale) {}

  /// A length given for a screen of ordinary density, in whole pixels of this one.
  float px(float length) const;
  Fonts& fonts() const { return fonts_; }
  ImDrawList& list() const { return *ImGui::GetWindowDrawList(); }

  float width(const Text& text) const;
  float height(Style style) const { return fonts_[style]->FontSize; }
  /// `text`, cut short with an ellipsis if it is wider than `room`.
  Text shortened(Text text, float room) const;
  /// Writes one line in `area`, in the middle of its height. `align` is 0 for its left and 1 for its right.
  void write(const Text& text, const Box& area, float align = 0) const;
  /// Writes wrapped lines as a Dear ImGui item.
  void paragraph(const Text& text) const;
  /// Takes the next row of the Dear ImGui window.
  Box row(float height) const;

  void fill(const Box& box, ImU32 colour, float rounding = 0) const;
  /// Draws the `part` of a texture, given in its pixels.
  void picture(Texture& texture, const Box& part, const Box& place, float rounding = 0) const;

 private:
  Fonts& fonts_;
  float scale_;
};

}  // namespace l1face::render
