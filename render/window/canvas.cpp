#include "render/window/canvas.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "render/overlay/utf8.h"
#include "render/window/theme.h"

namespace l1face::render {
namespace {

/// The handle is a pointer in some versions of Dear ImGui, and a number in others.
ImTextureID handle_of(Texture& texture, float scale) {
  texture.ready_for(scale);
  return (ImTextureID)uintptr_t{texture.id()};  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

float Canvas::px(float length) const { return std::round(length * scale_); }

size_t Canvas::fitting(const Text& text, float room) const {
  std::vector<size_t> ends;
  for (size_t end = 0; end < text.words.size();) ends.push_back(end = next_character(text.words, end));
  const auto beyond = std::ranges::partition_point(
      ends, [&](size_t end) { return width({text.words.substr(0, end), text.style}) <= room; });
  return beyond == ends.begin() ? 0 : beyond[-1];
}

Text Canvas::shortened(Text text, float room) const {
  if (width(text) <= room + 0.5F) return text;
  text.words.resize(fitting(text, room - width({"…", text.style})));
  text.words += "…";
  return text;
}

void Canvas::write(const Text& text, const Box& area, float align) const {
  const Text line = shortened(text, area.width);
  Texture& ink = lettering_.texture(line.words, line.style);
  const Box place{std::round(area.x + (area.width - width(line)) * align),
                  std::round(area.centre().y - height(line.style) / 2), static_cast<float>(ink.width()),
                  static_cast<float>(ink.height())};
  list().AddImage(handle_of(ink, 1), top_left(place), bottom_right(place), {0, 0}, {1, 1}, line.colour);
}

void Canvas::paragraph(Text text) const {
  while (!text.words.empty()) {
    const Box line = row((height(text.style) - ImGui::GetStyle().ItemSpacing.y) / scale_);
    size_t end = std::max(fitting(text, line.width), next_character(text.words, 0));
    const size_t space = text.words.rfind(' ', end);
    if (end < text.words.size() && space != std::string::npos) end = space;
    write({text.words.substr(0, end), text.style, text.colour}, line);
    text.words.erase(0, text.words.find_first_not_of(' ', end));
  }
}

bool Canvas::button(const char* label, ImU32 colour) const {
  const bool clicked = ImGui::InvisibleButton(label, {ImGui::GetContentRegionAvail().x, px(kControlHeight)});
  fill(last_item(), ImGui::IsItemHovered() ? theme::faded(colour, 0.8F) : colour, px(6));
  write({label, Style::body, theme::kText}, last_item(), 0.5F);
  return clicked;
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
  list().AddImageRounded(handle_of(texture, place.width / part.width), top_left(place), bottom_right(place),
                         unit(top_left(part)), unit(bottom_right(part)), IM_COL32_WHITE, rounding);
}

}  // namespace l1face::render
