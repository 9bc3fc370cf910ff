#include "render/window/panel.h"

#include <fmt/format.h>

#include <algorithm>

#include "render/window/layout.h"
#include "render/window/theme.h"

namespace l1face::render {
namespace {

Text faint(std::string words) { return {std::move(words), Style::small, theme::kFaint}; }

/// Writes `right` at the end of the line, and `left` in the room that remains.
void write_pair(const Canvas& canvas, Box line, const Text& left, const Text& right) {
  canvas.write(right, line, 1);
  line.width -= canvas.width(right) + canvas.px(8);
  canvas.write(left, line);
}

Box indented(Box box, float by) { return {box.x + by, box.y, box.width - by, box.height}; }

/// Its line becomes the last Dear ImGui item.
void draw_heading(const Canvas& canvas, const char* title, const std::string& remark = "") {
  const Box gap = canvas.row(3);
  canvas.fill({gap.x, gap.bottom(), gap.width, canvas.px(1)}, theme::kLine);
  write_pair(canvas, canvas.row(22), faint(title), faint(remark));
}

void draw_title(const Canvas& canvas, const Scene& scene) {
  const bool live = std::ranges::count(scene.sources, Source::State::live, &Source::state) > 0;
  const Text state{scene.paused ? "PAUSED" : (live ? "LIVE" : "WAITING"), Style::small,
                   live && !scene.paused ? theme::kGood : theme::kWarning};
  const Box line = canvas.row(26);
  write_pair(canvas, line, {"l1face", Style::figure, theme::kText}, state);
  canvas.list().AddCircleFilled({line.right() - canvas.width(state) - canvas.px(10), line.centre().y}, canvas.px(4),
                                state.colour);
}

/// Takes a row that lights up under the pointer.
Box clickable_row(const Canvas& canvas, float height) {
  const Box row = canvas.row(height);
  if (ImGui::IsItemHovered()) canvas.fill(row, theme::kRaised, row.height / 2);
  return row;
}

/// Means over the live sources, but for the matcher's best speed and the sum of the dropped frames.
Statistics overall(std::span<const Source> sources) {
  const auto live = std::ranges::count(sources, Source::State::live, &Source::state);
  Statistics all;
  for (const Source& source : sources) {
    const Statistics& one = source.statistics;
    all.dropped_frames += one.dropped_frames;
    all.compares_per_second = std::max(all.compares_per_second, one.compares_per_second);
    const double weight = source.state == Source::State::live ? 1.0 / live : 0;
    all.frames_per_second += weight * one.frames_per_second;
    all.stages.resize(std::max(all.stages.size(), one.stages.size()));
    for (size_t i = 0; i < one.stages.size(); ++i)
      all.stages[i] = {one.stages[i].name, all.stages[i].milliseconds + weight * one.stages[i].milliseconds};
  }
  return all;
}

std::string abbreviated(double count) {
  for (const auto& [unit, suffix] : {std::pair{1e9, "G"}, {1e6, "M"}, {1e3, "k"}}) {
    if (count >= unit) return fmt::format("{:.{}f}{}", count / unit, count < 10 * unit ? 1 : 0, suffix);
  }
  return fmt::format("{:.0f}", count);
}

void draw_figures(const Canvas& canvas, const Statistics& statistics) {
  const std::array<std::pair<std::string, const char*>, 3> figures{
      {{fmt::format("{:.1f}", statistics.frames_per_second), "frames/s"},
       {abbreviated(statistics.compares_per_second), "compares/s"},
       {abbreviated(static_cast<double>(statistics.dropped_frames)), "dropped"}}};
  Box card = canvas.row(50);
  const float gap = canvas.px(6);
  card.width = (card.width + gap) / figures.size() - gap;
  for (const auto& [value, unit] : figures) {
    canvas.fill(card, theme::kRaised, canvas.px(8));
    canvas.write({value, Style::figure, theme::kText}, {card.x, card.y, card.width, canvas.px(34)}, 0.5F);
    canvas.write(faint(unit), {card.x, card.y + canvas.px(28), card.width, canvas.px(18)}, 0.5F);
    card.x += card.width + gap;
  }
}

void draw_stages(const Canvas& canvas, const Statistics& statistics) {
  double total = 0;
  for (const StageTime& stage : statistics.stages) total += stage.milliseconds;
  write_pair(canvas, canvas.row(16), faint("a frame"), {fmt::format("{:.2f} ms", total), Style::small, theme::kText});
  for (const auto& [name, milliseconds] : statistics.stages) {
    const Box line = canvas.row(12);
    write_pair(canvas, line, faint(name), {fmt::format("{:.2f} ms", milliseconds), Style::small, theme::kText});
    Box bar{line.x + canvas.px(58), line.centre().y - canvas.px(2), line.width - canvas.px(128), canvas.px(4)};
    canvas.fill(bar, theme::kRaised, bar.height / 2);
    bar.width *= total > 0 ? static_cast<float>(milliseconds / total) : 0;
    if (bar.width >= 1) canvas.fill(bar, theme::kAccent, bar.height / 2);
  }
}

void draw_renderer(const Canvas& canvas, const Renderer& renderer) {
  draw_heading(canvas, "RENDERER");
  canvas.write({(renderer.uses_cuda() ? "CUDA · " : "OpenGL · ") + renderer.device(), Style::small, theme::kText},
               canvas.row(12));
  if (!renderer.why_not_cuda().empty()) canvas.paragraph(faint("CUDA is off: " + renderer.why_not_cuda()));
}

}  // namespace

std::optional<Panel::Click> Panel::draw(const Canvas& canvas, const Scene& scene, std::span<const Tile> tiles) {
  draw_title(canvas, scene);
  ImGui::BeginChild("people", {0, std::max(ImGui::GetContentRegionAvail().y - lower_height_, canvas.px(200))});
  const std::optional<Click> face = draw_present(canvas, scene, tiles);
  const std::optional<Click> arrival = draw_arrivals(canvas, scene.arrivals);
  ImGui::EndChild();

  const float top = ImGui::GetCursorPosY();
  draw_false_alarm(canvas, scene);
  draw_timings(canvas, scene);
  lower_height_ = ImGui::GetCursorPosY() - top;
  std::erase_if(portraits_, [](const auto& entry) { return entry.second.frame_used != ImGui::GetFrameCount(); });
  return face ? face : arrival;
}

std::optional<Panel::Click> Panel::draw_present(const Canvas& canvas, const Scene& scene, std::span<const Tile> tiles) {
  std::vector<std::pair<size_t, const Face*>> present;
  for (size_t source = 0; source < scene.sources.size(); ++source) {
    if (scene.sources[source].state != Source::State::live) continue;
    for (const Face& face : scene.sources[source].faces) present.emplace_back(source, &face);
  }
  std::ranges::sort(present, {},
                    [](const auto& one) { return std::tuple(!one.second->name, one.first, one.second->track); });
  draw_heading(canvas, "HERE NOW", std::to_string(present.size()));
  if (present.empty()) canvas.write(faint("Nobody is in view"), canvas.row(18));

  std::optional<Click> clicked;
  for (const auto& [source, face] : present) {
    Box row = clickable_row(canvas, 44);
    if (!ImGui::IsItemVisible()) continue;
    if (ImGui::IsItemClicked()) clicked = {FaceId{source, face->track}, face->name, tiles[source].place_of(*face)};
    draw_likeness(canvas, *face, tiles[source], grown({row.x, row.y, row.height, row.height}, -canvas.px(2)));
    std::string detail = face->name ? fmt::format("match {:.2f}", face->score) : "Click to enrol";
    if (scene.sources.size() > 1) detail += " · " + scene.sources[source].label;
    row = indented(row, canvas.px(54));
    canvas.write({caption(face->name, face->unknown), Style::strong, theme::kText},
                 {row.x, row.y + canvas.px(3), row.width, canvas.px(21)});
    canvas.write(faint(detail), {row.x, row.y + canvas.px(24), row.width, canvas.px(16)});
  }
  return clicked;
}

/// As many as fit without scrolling, and never less than a few.
std::optional<Panel::Click> Panel::draw_arrivals(const Canvas& canvas, std::span<const Arrival> arrivals) {
  constexpr float kRowHeight = 30;
  draw_heading(canvas, "ARRIVALS");
  if (arrivals.empty()) canvas.write(faint("Nobody yet"), canvas.row(18));
  std::optional<Click> clicked;
  for (size_t i = 0; i < arrivals.size(); ++i) {
    if (i >= 2 && ImGui::GetContentRegionAvail().y < canvas.px(kRowHeight)) break;
    const auto& [visit, name, unknown, clock] = arrivals[i];
    const Box row = clickable_row(canvas, kRowHeight);
    if (ImGui::IsItemClicked()) clicked = {VisitId{visit}, name, row};
    const Box place = grown({row.x, row.y, row.height, row.height}, -canvas.px(2));
    canvas.fill(place, theme::kLine, place.width / 2);
    if (name || !hide_unknown_) draw_portrait(canvas, controls_.portrait(VisitId{visit}), place);
    write_pair(canvas, {row.x + canvas.px(38), row.y, row.width - canvas.px(46), row.height},
               {caption(name, unknown), Style::body, name ? theme::kText : theme::kFaint}, faint(clock));
  }
  return clicked;
}

/// The enrolled picture for a person, and the live one for a stranger unless strangers are hidden.
void Panel::draw_likeness(const Canvas& canvas, const Face& face, const Tile& tile, const Box& place) {
  const float radius = place.width / 2;
  canvas.fill(place, theme::kLine, radius);
  if (face.name) {
    draw_portrait(canvas, controls_.portrait(*face.name), place);
  } else if (hide_unknown_) {
    canvas.write({"?", Style::figure, theme::kFaint}, place, 0.5F);
  } else if (Texture* video = tile.texture()) {
    canvas.picture(*video, Box::around(face.box.centre(), face.box.side(), face.box.side()), place, radius);
  }
  canvas.list().AddCircle({place.centre().x, place.centre().y}, radius, theme::colour_of(face.name), 0, canvas.px(2));
}

void Panel::draw_portrait(const Canvas& canvas, const std::shared_ptr<const Image>& picture, const Box& place) {
  if (!picture) return;
  Portrait& portrait = portraits_[picture];
  portrait.frame_used = ImGui::GetFrameCount();
  renderer_.upload(picture, portrait.picture);
  if (Texture* texture = portrait.picture.texture()) {
    const Box whole{0, 0, static_cast<float>(texture->width()), static_cast<float>(texture->height())};
    canvas.picture(*texture, fit(whole, 1), place, place.width / 2);
  }
}

void Panel::draw_false_alarm(const Canvas& canvas, const Scene& scene) {
  if (!scene.false_alarm) return draw_heading(canvas, "FALSE ALARMS", "set by --threshold");
  draw_heading(canvas, "FALSE ALARMS", fmt::format("1 stranger in {:.0f}", 1 / *scene.false_alarm));
  float percent = 100 * *scene.false_alarm;
  ImGui::SetNextItemWidth(-FLT_MIN);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, (canvas.px(19) - ImGui::GetFontSize()) / 2});
  if (ImGui::SliderFloat("##false alarms", &percent, 0.01F, 10, "",
                         ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_NoInput | ImGuiSliderFlags_NoRoundToFormat)) {
    controls_.set_false_alarm(percent / 100);
  }
  ImGui::PopStyleVar();
}

void Panel::draw_timings(const Canvas& canvas, const Scene& scene) {
  const Statistics statistics = overall(scene.sources);
  draw_heading(canvas, with_timings_ ? "−  SPEED" : "+  SPEED",
               fmt::format("{:.0f} frames/s · H for keys", statistics.frames_per_second));
  if (ImGui::IsItemHovered()) ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
  if (ImGui::IsItemClicked()) toggle_timings();
  if (!with_timings_) return;
  draw_figures(canvas, statistics);
  draw_stages(canvas, statistics);
  draw_renderer(canvas, renderer_);
}

}  // namespace l1face::render
