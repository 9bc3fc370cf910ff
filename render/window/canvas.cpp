#include "render/window/canvas.h"

#include <algorithm>
#include <cmath>

namespace l1face::render {

float Canvas::px(float length) const { return std::round(length * scale_); }

float Canvas::width(const Text& text) const {
  fonts_.need(text.words);
  return fonts_[text.style]->CalcTextSizeA(height(text.style), FLT_MAX, 0, text.words.c_str()).x;
}

Text Canvas::shortened(Text text, float room) const {
  if (width(text) <= room + 0.5F) return text;
  const char* end = nullptr;
  const float left = room - width({"…", text.style});
  fonts_[text.style]->CalcTextSizeA(height(text.style), std::max(left, 1.0F), 0, text.words.c_str(), nullptr, &end);
  text.words.resize(end - text.words.c_str());
  text.words += "…";
  return text;
}

void Canvas::write(const Text& text, const Box& area, float align) const {
  const Text line = shortened(text, area.width);
  const ImVec2 place{std::round(area.x + (area.width - width(line)) * align),
                     std::round(area.centre().y - height(line.style) / 2)};
  list().AddText(fonts_[line.style], height(line.style), place, line.colour, line.words.c_str());
}

void Canvas::paragraph(const Text& text) const {
  fonts_.need(text.words);
  ImGui::PushFont(fonts_[text.style]);
  ImGui::PushStyleColor(ImGuiCol_Text, text.colour);
  ImGui::TextWrapped("%s", text.words.c_str());
  ImGui::PopStyleColor();
  ImGui::PopFont();
}

Box Canvas::row(float height) const {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const Box box{corner.x, corner.y, ImGui::GetContentRegionAvail().x, px(height)};
  ImGui::Dummy({box.width, box.height});
  return box;
}

void Canvas::fill(const Box& box, ImU32 colour, float rounding) const {
  list().AddRectFilled(top_left(box), bottom_right(box), colour, rounding);
}

void Canvas::picture(Texture& texture, const Box& part, const Box& place, float rounding) const {
  const auto unit = [&](ImVec2 point) { return ImVec2(point.x / texture.width(), point.y / texture.height()); };
  list().AddImageRounded(texture.for_drawing(place.width / part.width), top_left(place), bottom_right(place),
                         unit(top_left(part)), unit(bottom_right(part)), IM_COL32_WHITE, rounding);
}

}  // namespace l1face::render
