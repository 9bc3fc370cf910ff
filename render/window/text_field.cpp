#include "render/window/text_field.h"

#include <algorithm>
#include <utility>

#include "render/overlay/utf8.h"
#include "render/window/theme.h"

namespace l1face::render {

bool TextField::draw(const Canvas& canvas, float width, const char* hint, std::string_view completion) {
  const float margin = canvas.px(10);
  const float left = ImGui::GetCursorScreenPos().x + margin;
  auto on_edit = [&](ImGuiInputTextCallbackData& edit) {
    if (edit.EventFlag == ImGuiInputTextFlags_CallbackCompletion && !completion.empty()) {
      edit.DeleteChars(0, edit.BufTextLen);
      edit.InsertChars(0, completion.data(), completion.data() + completion.size());
    }
    follow_pointer(canvas, left, edit);
    caret_ = edit.CursorPos;
    anchor_ = edit.HasSelection() ? edit.SelectionStart + edit.SelectionEnd - edit.CursorPos : edit.CursorPos;
  };

  if (std::exchange(wants_focus_, false)) ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(width);
  ImGui::PushStyleVar(ImGuiStyleVar_Alpha, 0.0F);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {margin, (canvas.px(kControlHeight) - ImGui::GetFontSize()) / 2});
  const bool entered = ImGui::InputText(
      "##text", bytes_.data(), bytes_.size(),
      ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_CallbackCompletion |
          ImGuiInputTextFlags_CallbackAlways,
      [](ImGuiInputTextCallbackData* edit) {
        (*static_cast<decltype(on_edit)*>(edit->UserData))(*edit);
        return 0;
      },
      &on_edit);
  ImGui::PopStyleVar(2);

  const Box frame = last_item();
  canvas.fill(frame, theme::kRaised, canvas.px(6));
  show(canvas, {left, frame.y + canvas.px(5), frame.width - 2 * margin, frame.height - canvas.px(10)}, hint);
  return entered;
}

void TextField::follow_pointer(const Canvas& canvas, float left, ImGuiInputTextCallbackData& edit) {
  const bool clicked = ImGui::IsMouseClicked(ImGuiMouseButton_Left);
  if (clicked) dragging_ = !ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
  dragging_ &= ImGui::IsMouseDown(ImGuiMouseButton_Left);
  if (!dragging_) return;
  const size_t pointed = first_ + canvas.fitting(visible(), ImGui::GetMousePos().x - left + canvas.px(4));
  edit.CursorPos = edit.SelectionEnd = std::min(static_cast<int>(pointed), edit.BufTextLen);
  edit.SelectionStart = clicked ? edit.CursorPos : std::min(static_cast<int>(anchor_), edit.BufTextLen);
}

void TextField::show(const Canvas& canvas, const Box& inside, const char* hint) {
  const std::string all = text();
  caret_ = std::min(caret_, all.size());
  first_ = canvas.width({all}) <= inside.width ? 0 : std::min(first_, caret_);
  while (first_ < caret_ && canvas.width(visible(caret_)) > inside.width) first_ = next_character(all, first_);
  if (ImGui::IsItemActive()) {
    const auto place_of = [&](size_t offset) { return std::min(canvas.width(visible(offset)), inside.width); };
    const float from = place_of(std::min(caret_, anchor_));
    canvas.fill({inside.x + from, inside.y, place_of(std::max(caret_, anchor_)) - from, inside.height},
                theme::faded(theme::kAccent, 0.8F));
    canvas.fill({inside.x + place_of(caret_), inside.y, canvas.px(1), inside.height}, theme::kText);
  }
  canvas.write(all.empty() ? Text{hint, Style::body, theme::kFaint} : visible(), inside);
}

Text TextField::visible(size_t end) const {
  return {text().substr(0, end).erase(0, first_), Style::body, theme::kText};
}

}  // namespace l1face::render
