#include "render/window/face_card.h"

#include <l1face/error.h>

#include <utility>

#include "render/window/layout.h"
#include "render/window/theme.h"

namespace l1face::render {
namespace {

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

void FaceCard::open(FaceId id, const Face& face, const Box& place) {
  *this = {};
  id_ = id;
  name_ = face.name;
  place_ = place;
  opening_ = wants_focus_ = true;
}

std::optional<std::string> FaceCard::draw(const Canvas& canvas, Controls& controls) {
  if (!id_) return {};
  if (std::exchange(opening_, false)) ImGui::OpenPopup("face");
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  const Box card = placed_near(place_, canvas.px(290), canvas.px(160), {0, 0, screen.x, screen.y}, canvas.px(10));
  ImGui::SetNextWindowPos(top_left(card));
  ImGui::SetNextWindowSize({card.width, 0});
  if (!ImGui::BeginPopup("face", ImGuiWindowFlags_NoMove)) {
    id_.reset();
    return {};
  }
  std::optional<std::string> done;
  try {
    done = draw_contents(canvas, controls);
  } catch (const Error& error) {
    problem_ = error.what();
    wants_focus_ = true;
  }
  if (done || ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_Escape))) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
  return done;
}

std::optional<std::string> FaceCard::draw_contents(const Canvas& canvas, Controls& controls) {
  canvas.write({name_.value_or("Who is this?"), Style::strong, theme::kText}, canvas.row(26));
  if (std::exchange(wants_focus_, false)) ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(-canvas.px(66));
  bool enrol = ImGui::InputTextWithHint("##name", name_ ? "Type the right name" : "Type a name", typed_.data(),
                                        typed_.size(), ImGuiInputTextFlags_EnterReturnsTrue);
  canvas.fonts().need(typed_.data());
  ImGui::SameLine();
  enrol |= ImGui::Button("Enrol", {-FLT_MIN, 0});
  bool reject = false;
  if (name_) {
    canvas.row(1);
    ImGui::PushStyleColor(ImGuiCol_Button, theme::kDanger);
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered, theme::faded(theme::kDanger, 0.8F));
    ImGui::PushStyleColor(ImGuiCol_ButtonActive, theme::faded(theme::kDanger, 0.6F));
    reject = ImGui::Button("Not this person", {-FLT_MIN, 0});
    ImGui::PopStyleColor(3);
  }
  if (!problem_.empty()) canvas.paragraph({problem_, Style::small, theme::kWarning});

  if (enrol) return controls.enrol(*id_, typed_.data());
  if (!reject) return {};
  controls.reject_name(*id_);
  return "This face is no longer taken for " + *name_ + ".";
}

}  // namespace l1face::render
