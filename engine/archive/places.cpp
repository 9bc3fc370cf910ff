#include "engine/archive/places.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace l1face {
namespace {

/// Frames this near in time are compared: just over half of the fast preset's step.
constexpr double kSameMoment = 0.11;
/// Allows for another detector's boxes and for that much motion, but not for a neighbour's face.
constexpr float kSamePlaceOverlap = 0.35F;

const StoredFrame* nearest_frame(std::span<const StoredFrame> frames, double time) {
  const StoredFrame* nearest = nullptr;
  for (auto frame = std::ranges::lower_bound(frames, time - kSameMoment, {}, &StoredFrame::time);
       frame != frames.end() && frame->time <= time + kSameMoment; ++frame) {
    if (nearest == nullptr || std::abs(frame->time - time) < std::abs(nearest->time - time)) nearest = &*frame;
  }
  return nearest;
}

}  // namespace

std::string places_of(const FrameSource& frames, const std::function<bool(int64_t)>& is_wanted) {
  std::string places;
  bool was_occupied = false;
  StoredFrame before;
  bool has_before = false;
  // The empty frames on either side stay, so that whoever takes the place after a cut is not taken for the same.
  frames([&](StoredFrame frame) {
    std::erase_if(frame.boxes, [&](const StoredBox& box) { return box.is_guess || !is_wanted(box.track); });
    const bool is_occupied = !frame.boxes.empty();
    if (is_occupied && has_before) pack_frame(before, places);
    if (is_occupied || was_occupied) pack_frame(frame, places);
    has_before = !is_occupied && !was_occupied;
    was_occupied = is_occupied;
    before = std::move(frame);
  });
  return places;
}

std::vector<SameTrack> same_tracks(std::string_view earlier, const FrameSource& later) {
  std::vector<StoredFrame> earlier_frames;
  unpack_frames(earlier, [&](const StoredFrame& frame) { earlier_frames.push_back(frame); });
  std::map<int64_t, int> earlier_length;  // Both count frames of `later`.
  std::map<int64_t, int> later_length;
  std::map<std::pair<int64_t, int64_t>, int> agreed;
  later([&](const StoredFrame& frame) {
    std::vector<StoredBox> boxes;
    std::ranges::remove_copy_if(frame.boxes, std::back_inserter(boxes), &StoredBox::is_guess);
    for (const StoredBox& box : boxes) ++later_length[box.track];
    const StoredFrame* then = nearest_frame(earlier_frames, frame.time);
    if (then == nullptr) return;
    for (const StoredBox& place : then->boxes) {
      ++earlier_length[place.track];
      const auto shared = [&](const StoredBox& box) { return iou(box.box, place.box); };
      const auto best = std::ranges::max_element(boxes, {}, shared);
      if (best != boxes.end() && shared(*best) >= kSamePlaceOverlap) ++agreed[{place.track, best->track}];
    }
  });

  std::vector<SameTrack> pairs;
  for (const auto& [tracks, frames] : agreed) {
    if (2 * frames > std::min(earlier_length[tracks.first], later_length[tracks.second]))
      pairs.push_back({tracks.first, tracks.second, frames});
  }
  std::ranges::sort(pairs, {},
                    [](const SameTrack& pair) { return std::tuple(-pair.frames, pair.earlier, pair.later); });
  return pairs;
}

}  // namespace l1face
