#include <l1face/error.h>
#include <l1face/tracker.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "tracking/association.h"

namespace l1face {
namespace {

using std::to_string;

constexpr double kLeastFps = 0.001;
constexpr float kFarthest = 1e9F;  // Keeps the filter's variances within a float.
/// A track that was seen only once is often a false alarm, and knows no speed, so it waits no longer than this.
constexpr double kUnconfirmedSeconds = 0.2;

[[noreturn]] void reject(const std::string& message) { throw Error(Errc::invalid_argument, message); }

void check(std::span<const Box> boxes, std::span<const float> scores) {
  if (boxes.size() != scores.size())
    reject("each box needs one score, but got " + to_string(boxes.size()) + " and " + to_string(scores.size()));
  for (size_t i = 0; i < boxes.size(); ++i) {
    const Box& box = boxes[i];
    for (const float value : {box.x, box.y, box.width, box.height}) {
      if (!(std::abs(value) <= kFarthest))
        reject("box " + to_string(i) + " holds a number that is not finite or is beyond 1e9");
    }
    if (box.width <= 0 || box.height <= 0)
      reject("box " + to_string(i) + " has no area; a box is x, y, width and height");
    if (!std::isfinite(scores[i])) reject("score " + to_string(i) + " is not finite");
  }
}

struct Entry {
  int64_t id;
  tracking::Motion motion;
  bool confirmed = false;
};

}  // namespace

struct Tracker::State {
  /// Frees the tracks that had been missing for too long by the end of the frame at `time`.
  void retire(double time) {
    std::erase_if(entries, [&](const Entry& entry) {
      const double patience =
          entry.confirmed ? options.lost_seconds : std::min(options.lost_seconds, kUnconfirmedSeconds);
      return time - entry.motion.last_seen() > patience + 1e-6;
    });
  }

  TrackerOptions options;
  std::vector<Entry> entries;
  int64_t frames = 0;
  int64_t last_id = 0;
};

Tracker::Tracker(const TrackerOptions& options) : state_(std::make_unique<State>(State{options})) {
  if (!std::isfinite(options.fps) || options.fps < kLeastFps) reject("fps must be finite and at least 0.001");
  if (!std::isfinite(options.start_score)) reject("start_score must be finite");
  if (!std::isfinite(options.lost_seconds) || options.lost_seconds < 0)
    reject("lost_seconds must be finite and not negative");
}

Tracker::Tracker(Tracker&&) noexcept = default;
Tracker& Tracker::operator=(Tracker&&) noexcept = default;
Tracker::~Tracker() = default;

size_t Tracker::size() const { return state_->entries.size(); }

std::vector<Track> Tracker::update(std::span<const Box> boxes, std::span<const float> scores) {
  check(boxes, scores);
  auto& [options, entries, frames, last_id] = *state_;
  const double time = static_cast<double>(frames++) / options.fps;

  std::vector<tracking::Detection> detections(boxes.size());
  for (size_t i = 0; i < boxes.size(); ++i) detections[i] = {boxes[i], scores[i] >= options.start_score};
  std::vector<const tracking::Motion*> motions(entries.size());
  std::ranges::transform(entries, motions.begin(), [](const Entry& entry) { return &entry.motion; });
  const std::vector<int> chosen = tracking::associate(motions, detections, time);

  std::vector<Track> seen;
  std::vector<bool> taken(boxes.size());
  for (size_t t = 0; t < chosen.size(); ++t) {
    if (chosen[t] == tracking::kUnassigned) continue;
    const auto d = static_cast<size_t>(chosen[t]);
    entries[t].motion.observe(boxes[d], time);
    entries[t].confirmed = true;
    seen.push_back({entries[t].id, entries[t].motion.predict(time), d});
    taken[d] = true;
  }
  for (size_t d = 0; d < detections.size(); ++d) {
    if (taken[d] || !detections[d].strong) continue;
    entries.push_back({++last_id, {boxes[d], time}});
    seen.push_back({last_id, boxes[d], d});
  }
  state_->retire(time);
  return seen;
}

}  // namespace l1face
