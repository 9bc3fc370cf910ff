// The window's colours and the style of its widgets.
#pragma once

#include <imgui.h>

#include <optional>
#include <string>

#include "render/overlay/palette.h"

namespace l1face::render::theme {

inline constexpr ImU32 kBackdrop = IM_COL32(9, 10, 14, 255);
inline constexpr ImU32 kPanel = IM_COL32(20, 23, 30, 255);
inline constexpr ImU32 kRaised = IM_COL32(31, 35, 45, 255);
inline constexpr ImU32 kLine = IM_COL32(52, 58, 73, 255);
inline constexpr ImU32 kText = IM_COL32(234, 237, 243, 255);
inline constexpr ImU32 kFaint = IM_COL32(142, 151, 169, 255);
inline constexpr ImU32 kAccent = IM_COL32(58, 118, 240, 255);
inline constexpr ImU32 kGood = IM_COL32(74, 210, 134, 255);
inline constexpr ImU32 kWarning = IM_COL32(250, 188, 70, 255);
inline constexpr ImU32 kDanger = IM_COL32(196, 62, 72, 255);

constexpr ImU32 solid(Rgb colour) { return IM_COL32(colour.red, colour.green, colour.blue, 255); }
constexpr ImU32 faded(ImU32 colour, float opacity) {
  return (colour & ~IM_COL32_A_MASK) | static_cast<ImU32>(opacity * 255) << IM_COL32_A_SHIFT;
}
inline ImU32 colour_of(const std::optional<std::string>& name) {
  return solid(name ? person_colour(*name) : kStrangerColour);
}

/// Sets Dear ImGui's style for a screen of that density.
void apply(float scale);

}  // namespace l1face::render::theme
