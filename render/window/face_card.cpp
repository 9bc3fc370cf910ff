#include "render/window/face_card.h"

#include <l1face/error.h>

#include <utility>

#include "render/window/layout.h"
#include "render/window/theme.h"

namespace l1face::render {
namespace {

constexpr size_t kCompletionsShown = 4;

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
  opening_ = true;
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
    field_.focus();
  }
  if (done || closing_) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
  return done;
}

std::optional<std::string> FaceCard::draw_contents(const Canvas& canvas, Controls& controls, Enrollee who) {
  canvas.write({name_.value_or("Who is this?"), Style::strong, theme::kText}, canvas.row(26));
  std::optional<std::string> chosen;
  if (draw_field(canvas)) chosen = field_.text();
  if (auto completion = draw_completions(canvas, controls)) chosen = std::move(completion);
  bool reject = false;
  if (name_ && face() != nullptr) {
    canvas.row(1);
    reject = canvas.button("Not this person", theme::kDanger);
  }
  canvas.paragraph({problem_, Style::small, theme::kWarning});

  if (chosen) return controls.enrol(who, *chosen);
  if (!reject) return {};
  controls.reject_name(*face());
  return "This face is no longer taken for " + *name_ + ".";
}

bool FaceCard::draw_field(const Canvas& canvas) {
  const bool entered =
      field_.draw(canvas, ImGui::GetContentRegionAvail().x - canvas.px(66),
                  name_ ? "Type the right name" : "Type a name", completions_.empty() ? "" : completions_.front());
  ImGui::SameLine();
  return canvas.button("Enrol", theme::kAccent) || entered;
}

std::optional<std::string> FaceCard::draw_completions(const Canvas& canvas, Controls& controls) {
  completions_.clear();
  if (const std::string typed = field_.text(); !typed.empty())
    completions_ = controls.names_with(typed, kCompletionsShown);
  std::optional<std::string> chosen;
  for (const std::string& name : completions_) {
    Box row = canvas.row(22);
    if (ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenBlockedByActiveItem)) {
      canvas.fill(row, theme::kLine, canvas.px(6));
      if (ImGui::IsMouseClicked(ImGuiMouseButton_Left)) chosen = name;
    }
    row = {row.x + canvas.px(8), row.y, row.width - canvas.px(16), row.height};
    if (&name == completions_.data()) canvas.write({"Tab", Style::small, theme::kFaint}, row, 1);
    row.width -= canvas.px(30);
    canvas.write({name, Style::body, theme::kText}, row);
  }
  return chosen;
}

}  // namespace l1face::render
