#include "render/window/theme.h"

namespace l1face::render::theme {

void apply(float scale) {
  ImGuiStyle style;
  style.WindowPadding = {16, 14};
  style.ItemSpacing = {8, 4};
  style.FrameRounding = style.GrabRounding = 6;
  style.PopupRounding = 10;
  style.WindowBorderSize = 0;
  style.ScrollbarSize = 10;
  style.GrabMinSize = 14;
  style.ScaleAllSizes(scale);
  const auto paint = [&](ImU32 colour, std::initializer_list<ImGuiCol> parts) {
    for (const ImGuiCol part : parts) style.Colors[part] = ImGui::ColorConvertU32ToFloat4(colour);
  };
  paint(kPanel, {ImGuiCol_WindowBg, ImGuiCol_PopupBg, ImGuiCol_ScrollbarBg});
  paint(kRaised, {ImGuiCol_FrameBg});
  paint(kLine, {ImGuiCol_Border, ImGuiCol_ScrollbarGrab, ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive});
  paint(kAccent, {ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive});
  ImGui::GetStyle() = style;
}

}  // namespace l1face::render::theme
