#include "render/window/face_card.h"

#include <l1face/error.h>

#include <utility>

#include "render/window/layout.h"
#include "render/window/theme.h"

namespace l1face::render {
namespace {

constexpr size_t kCompletionsShown = 4;

/// Tab takes the first of the completions, which are the callback's user data.
int complete_name(ImGuiInputTextCallbackData* field) {
  const auto& completions = *static_cast<const std::vector<std::string>*>(field->UserData);
  if (completions.empty()) return 0;
  field->DeleteChars(0, field->BufTextLen);
  field->InsertChars(0, completions.front().c_str());
  return 0;
}

bool draw_reject_button(const Canvas& canvas) {
  canvas.row(1);
  ImGui::PushStyleColor(ImGuiCol_Button, theme::kDanger);
  ImGui::PushStyleColor(ImGuiCol_ButtonHovered, theme::faded(theme::kDanger, 0.8F));
  ImGui::PushStyleColor(ImGuiCol_ButtonActive, theme::faded(theme::kDanger, 0.6F));
  const bool clicked = ImGui::Button("Not this person", {-FLT_MIN, 0});
  ImGui::PopStyleColor(3);
  return clicked;
}

/// Under the face if there is room, or else at its side.
Box placed_near(const Box& face, float width, float height, const Box& screen, float gap) {
  Box card = Box::around(face.centre(), width, height);
  if (face.bottom() + height + 2 * gap <= screen.bottom()) {
    card.y = face.bottom() + gap;
  } else {
    card.x = face.x >= width + 2 * gap ? face.x - width - gap : face.right() + gap;
  }
  return kept_inside(card, grown(screen, -gap));
}

}  // namespace

void FaceCard::open(Enrollee who, std::optional<std::string> name, const Box& place) {
  *this = {};
  who_ = who;
  name_ = std::move(name);
  place_ = place;
  opening_ = wants_focus_ = true;
}

std::optional<std::string> FaceCard::draw(const Canvas& canvas, Controls& controls) {
  if (!who_) return {};
  if (std::exchange(opening_, false)) ImGui::OpenPopup("face");
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  const Box card = placed_near(place_, canvas.px(290), canvas.px(240), {0, 0, screen.x, screen.y}, canvas.px(10));
  ImGui::SetNextWindowPos(top_left(card));
  ImGui::SetNextWindowSize({card.width, 0});
  if (!ImGui::BeginPopup("face", ImGuiWindowFlags_NoMove)) {
    who_.reset();
    return {};
  }
  std::optional<std::string> done;
  try {
    done = draw_contents(canvas, controls, *who_);
  } catch (const Error& error) {
    problem_ = error.what();
    wants_focus_ = true;
  }
  if (done || ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_Escape))) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
  return done;
}

std::optional<std::string> FaceCard::draw_contents(const Canvas& canvas, Controls& controls, Enrollee who) {
  canvas.write({name_.value_or("Who is this?"), Style::strong, theme::kText}, canvas.row(26));
  bool enrol = draw_field(canvas);
  enrol |= draw_completions(canvas, controls);
  const bool reject = name_ && face() != nullptr && draw_reject_button(canvas);
  if (!problem_.empty()) canvas.paragraph({problem_, Style::small, theme::kWarning});

  if (enrol) return controls.enrol(who, typed_.data());
  if (!reject) return {};
  controls.reject_name(*face());
  return "This face is no longer taken for " + *name_ + ".";
}

bool FaceCard::draw_field(const Canvas& canvas) {
  if (std::exchange(wants_focus_, false)) ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(-canvas.px(66));
  const bool entered = ImGui::InputTextWithHint(
      "##name", name_ ? "Type the right name" : "Type a name", typed_.data(), typed_.size(),
      ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_CallbackCompletion, complete_name, &completions_);
  canvas.fonts().need(typed_.data());
  ImGui::SameLine();
  return ImGui::Button("Enrol", {-FLT_MIN, 0}) || entered;
}

bool FaceCard::draw_completions(const Canvas& canvas, Controls& controls) {
  completions_.clear();
  if (typed_.front() != 0) completions_ = controls.names_with(typed_.data(), kCompletionsShown);
  bool chosen = false;
  for (const std::string& name : completions_) {
    Box row = canvas.row(22);
    if (ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenBlockedByActiveItem)) {
      canvas.fill(row, theme::kLine, canvas.px(6));
      if (ImGui::IsMouseClicked(ImGuiMouseButton_Left)) {
        typed_ = {};
        name.copy(typed_.data(), typed_.size() - 1);
        chosen = true;
      }
    }
    row = {row.x + canvas.px(8), row.y, row.width - canvas.px(16), row.height};
    if (&name == completions_.data()) canvas.write({"Tab", Style::small, theme::kFaint}, row, 1);
    row.width -= canvas.px(30);
    canvas.write({name, Style::body, theme::kText}, row);
  }
  return chosen;
}

}  // namespace l1face::render
