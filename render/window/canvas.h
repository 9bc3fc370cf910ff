// Draws text and shapes into the current Dear ImGui window, in pixels.
#pragma once

#include <imgui.h>
#include <l1face/geometry.h>

#include <string>

#include "render/window/lettering.h"
#include "render/window/texture.h"

namespace l1face::render {

inline ImVec2 top_left(const Box& box) { return {box.x, box.y}; }
inline ImVec2 bottom_right(const Box& box) { return {box.right(), box.bottom()}; }

inline Box last_item() {
  return {ImGui::GetItemRectMin().x, ImGui::GetItemRectMin().y, ImGui::GetItemRectSize().x, ImGui::GetItemRectSize().y};
}

constexpr float kControlHeight = 29;

struct Text {
  std::string words;
  Style style = Style::body;
  ImU32 colour = 0;
};

class Canvas {
 public:
  Canvas(Lettering& lettering, float scale) : lettering_(lettering), scale_(scale) {}

  /// A length given for a screen of ordinary density, in whole pixels of this one.
  float px(float length) const;
  ImDrawList& list() const { return *ImGui::GetWindowDrawList(); }

  float width(const Text& text) const { return static_cast<float>(lettering_.width(text.words, text.style)); }
  float height(Style style) const { return static_cast<float>(lettering_.height(style)); }
  /// How many bytes of `text`, in whole characters, are no wider than `room`.
  size_t fitting(const Text& text, float room) const;
  /// `text`, cut short with an ellipsis if it is wider than `room`.
  Text shortened(Text text, float room) const;
  /// Writes one line in `area`, in the middle of its height. `align` is 0 for its left and 1 for its right.
  void write(const Text& text, const Box& area, float align = 0) const;
  /// Writes wrapped lines in the next rows.
  void paragraph(Text text) const;
  /// Takes what is left of the row, and returns whether it was clicked.
  bool button(const char* label, ImU32 colour) const;
  /// Takes the next row of the Dear ImGui window.
  Box row(float height) const;

  void fill(const Box& box, ImU32 colour, float rounding = 0) const;
  /// Draws the `part` of a texture, given in its pixels.
  void picture(Texture& texture, const Box& part, const Box& place, float rounding = 0) const;

 private:
  Lettering& lettering_;
  float scale_;
};

}  // namespace l1face::render
