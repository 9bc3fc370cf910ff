#include "render/window/tile.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "render/overlay/hiding.h"
#include "render/window/layout.h"
#include "render/window/theme.h"

namespace l1face::render {
namespace {

void draw_box(const Canvas& canvas, const Box& box, ImU32 colour, bool picked) {
  const float rounding = std::min(canvas.px(12), box.width / 6);
  const float stroke = canvas.px(picked ? 4 : 3);
  const auto outline = [&](ImU32 ink, float thickness) {
    canvas.list().AddRect(top_left(box), bottom_right(box), ink, rounding, 0, thickness);
  };
  outline(IM_COL32(0, 0, 0, 70), stroke + canvas.px(2));  // Keeps it in sight on a bright scene.
  outline(picked ? IM_COL32_WHITE : colour, stroke);
}

/// Above the box, or else below it.
void draw_name(const Canvas& canvas, const Face& face, const Box& box, const Box& picture) {
  const ImU32 ink = theme::solid(kLabelInk);
  const float padding = canvas.px(9);
  const Text score{face.name ? fmt::format("  {:.2f}", face.score) : "", Style::small, theme::faded(ink, 0.8F)};
  const float room = std::min(canvas.px(280), picture.width) - 2 * padding - canvas.width(score);
  const Text name = canvas.shortened({caption(face.name, face.unknown), Style::strong, ink}, room);
  Box tag = Box::around(box.centre(), canvas.width(name) + canvas.width(score) + 2 * padding, canvas.px(26));
  tag.y = box.y - tag.height - canvas.px(6);
  if (tag.y < picture.y) tag.y = box.bottom() + canvas.px(6);
  tag = kept_inside(tag, picture);
  canvas.fill(tag, theme::colour_of(face.name), canvas.px(8));
  canvas.write(name, grown(tag, -padding));
  canvas.write(score, grown(tag, -padding), 1);
}

void draw_zone(const Canvas& canvas, const Box& zone, const Box& picture) {
  const Box place{picture.x + zone.x * picture.width, picture.y + zone.y * picture.height, zone.width * picture.width,
                  zone.height * picture.height};
  canvas.fill(place, theme::faded(theme::kBackdrop, 0.55F));
  canvas.write({"Ignored", Style::small, theme::kText}, place, 0.5F);
}

Text headline(Source::State state) {
  switch (state) {
    case Source::State::stalled:
      return {"Stalled", Style::figure, theme::kWarning};
    case Source::State::retrying:
      return {"Reconnecting…", Style::figure, theme::kWarning};
    case Source::State::ended:
      return {"Ended", Style::figure, theme::kText};
    default:
      return {"Connecting…", Style::figure, theme::kText};
  }
}

/// Dims the last picture, so that nobody takes it for the present.
void draw_state(const Canvas& canvas, const Source& source, const Box& place) {
  canvas.fill(place, theme::faded(theme::kPanel, 0.82F));
  Box line = Box::around(place.centre(), place.width - canvas.px(24), canvas.px(24));
  line.y -= source.problem.empty() ? 0 : line.height;
  canvas.write(headline(source.state), line, 0.5F);
  line.y += line.height;
  canvas.write({source.problem, Style::body, theme::kText}, line, 0.5F);
  line.y += line.height;
  canvas.write({source.advice, Style::small, theme::kFaint}, line, 0.5F);
}

void draw_label(const Canvas& canvas, const Source& source, const Box& place) {
  const Text label = canvas.shortened({source.label, Style::small, theme::kText}, place.width - canvas.px(50));
  const Box tag{place.x + canvas.px(8), place.bottom() - canvas.px(30), canvas.width(label) + canvas.px(30),
                canvas.px(22)};
  canvas.fill(tag, theme::faded(theme::kBackdrop, 0.75F), tag.height / 2);
  canvas.list().AddCircleFilled({tag.x + canvas.px(11), tag.centre().y}, canvas.px(4),
                                source.state == Source::State::live ? theme::kGood : headline(source.state).colour);
  canvas.write(label, {tag.x + canvas.px(20), tag.y, tag.width, tag.height});
}

}  // namespace

void Tile::update(const Source& source, Renderer& renderer, bool hide_unknown) {
  if (source.frame != frame_) {
    shown_ = frame_ = source.frame;
    if (hide_unknown && frame_) {
      const auto copy = std::make_shared<Image>(*frame_);
      hide(*copy, source.masks);
      shown_ = copy;
    }
  }
  renderer.upload(shown_, picture_);
  motions_.update(source.faces, source.time);
}

void Tile::draw(const Canvas& canvas, const Source& source, const Box& cell, const Look& look) {
  Texture* video = source.frame ? texture() : nullptr;
  place_ = video != nullptr ? fit(cell, static_cast<float>(video->width()) / video->height()) : cell;
  canvas.list().PushClipRect(top_left(place_), bottom_right(place_));
  if (video != nullptr) {
    zoom_ = place_.width / video->width();
    canvas.picture(*video, {0, 0, static_cast<float>(video->width()), static_cast<float>(video->height())}, place_);
  }
  if (source.state == Source::State::live) {
    for (const Box& zone : source.zones) draw_zone(canvas, zone, place_);
    for (const Face& face : source.faces) {
      draw_trail(canvas, face, source.time);
      draw_box(canvas, place_of(face), theme::colour_of(face.name), face.track == look.chosen);
    }
    for (const Face& face : source.faces) draw_name(canvas, face, place_of(face), place_);
  } else {
    draw_state(canvas, source, place_);
  }
  if (look.with_label || source.state != Source::State::live) draw_label(canvas, source, place_);
  canvas.list().PopClipRect();
}

const Face* Tile::face_at(const Source& source, Point point) const {
  if (source.state != Source::State::live || !contains(place_, point)) return nullptr;
  const Face* smallest = nullptr;
  for (const Face& face : source.faces) {
    if (contains(place_of(face), point) && (smallest == nullptr || face.box.area() < smallest->box.area()))
      smallest = &face;
  }
  return smallest;
}

Box Tile::on_screen(const Box& box) const {
  return {place_.x + box.x * zoom_, place_.y + box.y * zoom_, box.width * zoom_, box.height * zoom_};
}

void Tile::draw_trail(const Canvas& canvas, const Face& face, double now) const {
  for (const auto& [place, time] : motions_[face.track].trail) {
    const float youth = std::clamp(static_cast<float>(1 - (now - time) / kTrailSeconds), 0.0F, 1.0F);
    const Box spot = on_screen({place.x, place.y});
    canvas.list().AddCircleFilled({spot.x, spot.y + canvas.px(8)}, canvas.px(1) + canvas.px(2) * youth,
                                  theme::faded(theme::colour_of(face.name), youth));
  }
}

}  // namespace l1face::render
