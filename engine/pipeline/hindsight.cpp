#include "engine/pipeline/hindsight.h"

#include <algorithm>
#include <cmath>

namespace l1face {
namespace {

/// A longer gap would bridge more blinks of the detector, and draw more boxes where a face really was hidden.
constexpr double kLongestFilledGap = 0.5;
/// No gap is filled where a box overlaps this much: that is the same face, or one that hides it.
constexpr float kTakenOverlap = 0.55F;
/// Going back in time, a face that overlaps another this much may be taken for it.
constexpr float kSharedPlaceOverlap = 0.25F;
/// Bounds the memory when the times of a file make no sense.
constexpr size_t kMostFrames = 4096;

/// With the score of the first.
Face between(const Face& a, const Face& b, float share) {
  const auto mix = [&](float from, float to) { return std::lerp(from, to, share); };
  Face face = a;
  for (const auto part : {&Box::x, &Box::y, &Box::width, &Box::height}) face.box.*part = mix(a.box.*part, b.box.*part);
  std::ranges::transform(a.landmarks, b.landmarks, face.landmarks.begin(),
                         [&](Point from, Point to) { return Point{mix(from.x, to.x), mix(from.y, to.y)}; });
  return face;
}

}  // namespace

void Hindsight::open_frame(double time, std::optional<int64_t> number, bool is_photo) {
  if (!frames_.empty()) interval_ = time - frames_.back().time;
  frames_.push_back({number.value_or(frame_count_), time, is_photo});
  ++frame_count_;
}

double Hindsight::add(const FaceOnTrack& face, size_t age) {
  const auto frame = frames_.rbegin() + static_cast<std::ptrdiff_t>(age);
  fill_gap(face, frame);
  frame->faces.push_back(face);
  return frame->time;
}

bool Hindsight::is_free(size_t age, const SharedTrack& track, const Box& box) const {
  return age < frames_.size() &&
         std::ranges::none_of(
             frames_[frames_.size() - 1 - age].faces,
             [&](const auto& face) { return face.track == track || iou(face.face.box, box) > kSharedPlaceOverlap; });
}

void Hindsight::fill_gap(const FaceOnTrack& face, const std::deque<TrackedFrame>::reverse_iterator& found) {
  const double now = found->time;
  for (auto frame = found + 1; frame != frames_.rend() && now - frame->time <= kLongestFilledGap; ++frame) {
    const auto last = std::ranges::find(frame->faces, face.track, &FaceOnTrack::track);
    if (last == frame->faces.end()) continue;
    for (auto empty = found + 1; empty != frame && now > frame->time; ++empty) {
      const auto share = static_cast<float>((empty->time - frame->time) / (now - frame->time));
      FaceOnTrack guess{face.track, between(last->face, face.face, share)};
      guess.face.score = 0;  // Nothing was detected there.
      const auto is_there = [&](const FaceOnTrack& other) {
        return iou(other.face.box, guess.face.box) > kTakenOverlap;
      };
      if (std::ranges::none_of(empty->faces, is_there)) empty->faces.push_back(guess);
    }
    return;
  }
}

void Hindsight::hand_over(const SharedTrack& from, const SharedTrack& to, double time) {
  for (auto frame = frames_.rbegin(); frame != frames_.rend() && frame->time >= time; ++frame) {
    const auto face = std::ranges::find(frame->faces, from, &FaceOnTrack::track);
    if (face == frame->faces.end()) continue;
    if (std::ranges::count(frame->faces, to, &FaceOnTrack::track) == 0) {
      face->track = to;
    } else {
      frame->faces.erase(face);
    }
  }
}

void Hindsight::close_frame() {
  const double oldest = frames_.back().time - delay_;
  while (!frames_.empty() && (frames_.front().time <= oldest || frames_.size() > kMostFrames)) release_oldest();
}

void Hindsight::flush() {
  ended_ = true;
  while (!frames_.empty()) release_oldest();
  ended_ = false;
  implied_.clear();
  frame_count_ = 0;
}

bool Hindsight::is_brief(const TrackState& track) const {
  const bool had_no_chance = delay_ == 0 || (ended_ && frame_count_ < 2 * TrackState::kLeastStrongSightings);
  return !had_no_chance && track.is_brief(interval_);
}

void Hindsight::release_oldest() {
  TrackedFrame frame = std::move(frames_.front());
  frames_.pop_front();
  for (FaceOnTrack& face : frame.faces) face.is_doubtful = face.track->is_no_face() || is_brief(*face.track);
  std::ranges::sort(frame.faces, {}, [](const FaceOnTrack& face) { return face.track->id; });
  sink_(frame);
  if (!frames_.empty()) release_implied_after(frame);
}

// A face that is gone in the next frame stays, and one that is new there waits, so an appearance keeps its length.
void Hindsight::release_implied_after(const TrackedFrame& before) {
  const TrackedFrame& after = frames_.front();
  for (int64_t number = before.number + 1; !implied_.empty() && implied_.front() < after.time; ++number) {
    TrackedFrame frame{number, implied_.front(), false, before.faces};
    implied_.pop_front();
    const auto share = static_cast<float>((frame.time - before.time) / (after.time - before.time));
    for (FaceOnTrack& face : frame.faces) {
      const auto next = std::ranges::find(after.faces, face.track, &FaceOnTrack::track);
      if (next != after.faces.end()) face.face = between(face.face, next->face, share);
    }
    sink_(frame);
  }
}

}  // namespace l1face
