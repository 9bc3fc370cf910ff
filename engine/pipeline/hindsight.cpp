#include "engine/pipeline/hindsight.h"

#include <algorithm>
#include <cmath>

namespace l1face {
namespace {

constexpr double kLongestFilledGap = 0.5;
/// Bounds the memory when the times of a file make no sense.
constexpr size_t kMostFrames = 4096;
/// A hand or a pattern passes for a face now and then, but seldom this often or this long.
constexpr int kLeastStrongSightings = 3;
constexpr double kLeastStrongSeconds = 0.3;
/// Without hindsight, a stranger waits this long for a label: a name or an earlier label may still come.
constexpr double kLabelWait = 0.6;

Box between(const Box& a, const Box& b, float share) {
  return {std::lerp(a.x, b.x, share), std::lerp(a.y, b.y, share), std::lerp(a.width, b.width, share),
          std::lerp(a.height, b.height, share)};
}

}  // namespace

void Hindsight::open_frame(double time) {
  if (!frames_.empty()) interval_ = time - frames_.back().time;
  frames_.push_back({frame_count_++, time});
}

void Hindsight::add(const Shared& identity, const Box& box) {
  fill_gap(identity, box);
  frames_.back().entries.push_back({identity, box});
}

void Hindsight::fill_gap(const Shared& identity, const Box& box) {
  const double now = frames_.back().time;
  for (auto frame = frames_.rbegin() + 1; frame != frames_.rend() && now - frame->time <= kLongestFilledGap; ++frame) {
    const auto last = std::ranges::find(frame->entries, identity, &Entry::identity);
    if (last == frame->entries.end()) continue;
    for (auto empty = frames_.rbegin() + 1; empty != frame && now > frame->time; ++empty) {
      const auto share = static_cast<float>((empty->time - frame->time) / (now - frame->time));
      empty->entries.push_back({identity, between(last->box, box, share)});
    }
    return;
  }
}

void Hindsight::hand_over(const Shared& from, const Shared& to, double time) {
  for (auto frame = frames_.rbegin(); frame != frames_.rend() && frame->time >= time; ++frame) {
    const auto entry = std::ranges::find(frame->entries, from, &Entry::identity);
    if (entry == frame->entries.end()) continue;
    if (std::ranges::count(frame->entries, to, &Entry::identity) == 0) {
      entry->identity = to;
    } else {
      frame->entries.erase(entry);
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
}

bool Hindsight::is_shown(const Identity& identity) const {
  const bool had_no_chance = delay_ == 0 || (ended_ && frame_count_ < 2 * kLeastStrongSightings);
  const bool lasted = identity.strong_sightings >= kLeastStrongSightings ||
                      identity.strong_sightings * interval_ >= kLeastStrongSeconds;
  return had_no_chance || identity.named() || lasted;
}

void Hindsight::release_oldest() {
  const Frame frame = std::move(frames_.front());
  frames_.pop_front();
  FrameResult result{frame.number, frame.time, {}, frame.glimpses};
  for (const auto& [identity, box] : frame.entries) {
    if (!is_shown(*identity)) {
      if (keep_glimpses_) result.glimpses.push_back(box);
      continue;
    }
    TrackedFace& face =
        result.faces.emplace_back(TrackedFace{.track = identity->track, .box = box, .score = identity->score});
    identity->shown_as = identity->person;
    if (identity->named()) {
      face.name = identity->name;
      continue;
    }
    int64_t& label = identity->member->label;
    if (label == 0 && (delay_ > 0 || frame.time >= identity->first_seen + kLabelWait)) label = ++stranger_count_;
    face.unknown = label;
  }
  std::ranges::sort(result.faces, {}, &TrackedFace::track);
  sink_(result);
}

}  // namespace l1face
