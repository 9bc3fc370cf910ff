#include "engine/archive/store/places.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

namespace l1face {
namespace {

/// Frames this near in time are compared: just over half of the fast preset's step.
constexpr double kSameMoment = 0.11;

}  // namespace

std::vector<StoredFrame> frames_from(const FrameSource& frames) {
  std::vector<StoredFrame> all;
  frames([&](const StoredFrame& frame) { all.push_back(frame); });
  return all;
}

std::vector<StoredFrame> frames_in(std::string_view places) {
  return frames_from([&](const FrameSink& sink) { unpack_frames(places, sink); });
}

const StoredFrame* nearest_frame(std::span<const StoredFrame> frames, double time) {
  const StoredFrame* nearest = nullptr;
  for (auto frame = std::ranges::lower_bound(frames, time - kSameMoment, {}, &StoredFrame::time);
       frame != frames.end() && frame->time <= time + kSameMoment; ++frame) {
    if (nearest == nullptr || std::abs(frame->time - time) < std::abs(nearest->time - time)) nearest = &*frame;
  }
  return nearest;
}

FrameSource stored_frames(sqlite::Database& index, int64_t scan) {
  return [&index, scan](const FrameSink& sink) {
    for (int64_t part = 0;; ++part) {
      const std::optional<std::string> run = index.prepared("SELECT boxes FROM frames WHERE scan = ? AND part = ?")
                                                 .with(scan, part)
                                                 .first(sqlite::bytes_in);
      if (!run) return;
      if (!unpack_frames(*run, sink)) throw index.damaged("a scan's frames are cut short");
    }
  };
}

// The empty frames on either side stay, so that whoever takes the place after a cut is not taken for the same.
std::map<int64_t, std::string> places_of(const FrameSource& frames, const std::function<bool(int64_t)>& is_wanted) {
  std::map<int64_t, std::string> places;
  std::optional<StoredFrame> before;
  std::set<int64_t> present;
  frames([&](const StoredFrame& frame) {
    std::set<int64_t> gone = std::exchange(present, {});
    for (const StoredBox& box : frame.boxes) {
      if (box.is_guess || !is_wanted(box.track)) continue;
      if (gone.erase(box.track) == 0 && before) pack_frame(*before, places[box.track]);
      pack_frame({frame.number, frame.time, {box}}, places[box.track]);
      present.insert(box.track);
    }
    before = {frame.number, frame.time};
    for (const int64_t track : gone) pack_frame(*before, places[track]);
  });
  return places;
}

std::string shifted(std::string_view places, const Shift& shift) {
  std::string moved;
  unpack_frames(places, [&](StoredFrame frame) {
    frame.time += shift.seconds;
    for (StoredBox& place : frame.boxes) {
      const auto [x, y, width, height] = place.box;
      place.box = {x * shift.scale + shift.offset.x, y * shift.scale + shift.offset.y, width * shift.scale,
                   height * shift.scale};
    }
    pack_frame(frame, moved);
  });
  return moved;
}

const StoredBox* box_on(std::span<const StoredFrame> frames, double time, const Box& box) {
  const StoredFrame* frame = nearest_frame(frames, time);
  if (frame == nullptr) return nullptr;
  const auto overlap = [&](const StoredBox& other) { return other.is_guess ? 0 : iou(other.box, box); };
  const auto best = std::ranges::max_element(frame->boxes, {}, overlap);
  return best != frame->boxes.end() && overlap(*best) >= TrackFinder::kSamePlaceOverlap ? &*best : nullptr;
}

double share_on(std::string_view places, std::string_view others) {
  const std::vector<StoredFrame> frames = frames_in(others);
  double all = 0, shared = 0;
  unpack_frames(places, [&](const StoredFrame& frame) {
    for (const StoredBox& place : frame.boxes) {
      ++all;
      shared += box_on(frames, frame.time, place.box) != nullptr ? 1 : 0;
    }
  });
  return all > 0 ? shared / all : 0;
}

std::vector<int64_t> TrackFinder::at(std::string_view places, float least_overlap) {
  const std::vector<StoredFrame> earlier = frames_in(places);
  if (earlier.empty()) return {};
  if (source_) {
    std::exchange(source_, {})([&](StoredFrame frame) {
      std::erase_if(frame.boxes, [](const StoredBox& box) { return box.is_guess; });
      for (const StoredBox& box : frame.boxes) ++lengths_[box.track];
      frames_.push_back(std::move(frame));
    });
  }
  std::map<int64_t, int> earlier_lengths;  // In this scan's frames.
  std::map<std::pair<int64_t, int64_t>, int> agreed;
  for (auto frame = std::ranges::lower_bound(frames_, earlier.front().time - kSameMoment, {}, &StoredFrame::time);
       frame != frames_.end() && frame->time <= earlier.back().time + kSameMoment; ++frame) {
    const StoredFrame* then = nearest_frame(earlier, frame->time);
    if (then == nullptr) continue;
    for (const StoredBox& place : then->boxes) {
      ++earlier_lengths[place.track];
      const auto shared = [&](const StoredBox& box) { return iou(box.box, place.box); };
      const auto best = std::ranges::max_element(frame->boxes, {}, shared);
      if (best != frame->boxes.end() && shared(*best) >= least_overlap) ++agreed[{place.track, best->track}];
    }
  }
  std::set<std::pair<int, int64_t>> longest_first;
  for (const auto& [tracks, frames] : agreed) {
    if (2 * frames > std::min(earlier_lengths[tracks.first], lengths_[tracks.second]))
      longest_first.emplace(-frames, tracks.second);
  }
  std::vector<int64_t> numbers;
  numbers.reserve(longest_first.size());
  for (const auto& [frames, number] : longest_first) numbers.push_back(number);
  return numbers;
}

}  // namespace l1face
