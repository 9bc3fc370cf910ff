#include "engine/archive/questions/mask_plan.h"

#include <numbers>
#include <utility>

#include "engine/media/video/video_reader.h"

namespace l1face {
namespace {

/// A mask that overlaps a removed one less may be someone else's, and stays.
constexpr float kRemovedOverlap = 0.7F;

bool has_frame(const MaskPath& path, size_t frame) {
  return frame >= path.first && frame - path.first < path.boxes.size();
}

bool is_under(Point point, const Box& mask) {
  return mask.area() > 0 &&
         std::hypot((point.x - mask.centre().x) / mask.width, (point.y - mask.centre().y) / mask.height) <= 0.5F;
}

}  // namespace

MaskPlan::MaskPlan(std::vector<HeadFrame> frames, std::span<const PlacedDecision> decisions)
    : frames_(std::move(frames)), paths_(mask_paths(frames_)) {
  for (const PlacedDecision& decision : decisions) {
    if (decision.kind == Decision::Kind::is_face && !frames_.empty()) hide_again(frames_in(decision.boxes));
    if (!decision.is_about_masks() || frames_.empty()) continue;
    for (const StoredFrame& place : frames_in(decision.boxes)) {
      if (place.boxes.empty()) continue;
      decision.kind == Decision::Kind::is_masked ? add_area(place.boxes.front().box, decision.span) : remove(place);
    }
  }
}

size_t MaskPlan::frame_at(double time) const {
  const auto later = std::ranges::upper_bound(frames_, time + kRoundingSeconds, {}, &HeadFrame::time);
  return std::max<std::ptrdiff_t>(later - frames_.begin() - 1, 0);
}

// Its ellipse goes through its corners, and it covers a kept face too.
void MaskPlan::add_area(const Box& area, const Span& span) {
  if (span.to < frames_.front().time - kRoundingSeconds) return;
  MaskPath& path = paths_.emplace_back(MaskPath{frame_at(span.from)});
  const float root = std::numbers::sqrt2_v<float>;
  for (size_t i = path.first, last = frame_at(span.to); i <= last; ++i) {
    path.boxes.push_back(Box::around(area.centre(), root * area.width, root * area.height));
    frames_[i].heads.push_back({area, kFirstDrawnNumber});
  }
}

// A face that was drawn after its mask was removed.
void MaskPlan::hide_again(std::span<const StoredFrame> places) {
  for (const auto& [frame, path, box] : removed_) {
    const StoredFrame* place = nearest_frame(places, frames_[frame].time);
    if (place != nullptr && !place->boxes.empty() && is_under(place->boxes.front().box.centre(), box))
      paths_[path].boxes[frame - paths_[path].first] = box;
  }
}

void MaskPlan::remove(const StoredFrame& place) {
  const size_t frame = frame_at(place.time);
  if (std::abs(frames_[frame].time - place.time) > kRoundingSeconds) return;
  for (MaskPath& path : paths_) {
    if (has_frame(path, frame) && iou(path.boxes[frame - path.first], place.boxes.front().box) > kRemovedOverlap)
      removed_.emplace_back(frame, &path - paths_.data(), std::exchange(path.boxes[frame - path.first], {}));
  }
}

std::vector<MaskedFrame> MaskPlan::frames_between(double from, double to) const {
  const size_t first = std::ranges::lower_bound(frames_, from, {}, &HeadFrame::time) - frames_.begin();
  std::vector<MaskedFrame> masked;
  for (size_t i = first; i < frames_.size() && frames_[i].time < to; ++i)
    masked.push_back({frames_[i].time, {.clear = clear_boxes(frames_[i].heads)}});
  for (const MaskPath& path : paths_) {
    for (size_t i = std::max(first, path.first); i < first + masked.size() && has_frame(path, i); ++i) {
      if (const Box& box = path.boxes[i - path.first]; box.area() > 0) masked[i - first].masks.hidden.push_back(box);
    }
  }
  return masked;
}

std::vector<std::string> MaskPlan::places_at(Point point, double time) const {
  const size_t frame = frame_at(time);
  std::vector<std::string> found;
  for (const MaskPath& path : paths_) {
    if (!has_frame(path, frame) || !is_under(point, path.boxes[frame - path.first])) continue;
    std::string& places = found.emplace_back();
    for (size_t i = path.first; const Box& place : path.boxes) pack_frame({0, frames_[i++].time, {{1, place}}}, places);
  }
  return found;
}

}  // namespace l1face
