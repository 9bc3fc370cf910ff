#include <l1face/error.h>
#include <l1face/tracker.h>

#include <algorithm>

#include "tracking/association.h"

namespace l1face {

struct Tracker::State {
  struct Entry {
    int64_t id;
    tracking::Motion motion;
  };

  TrackerOptions options;
  std::vector<Entry> entries;
  int64_t frames = 0;
  int64_t last_id = 0;
};

Tracker::Tracker(const TrackerOptions& options) : state_(std::make_unique<State>(State{options})) {
  if (!(options.fps > 0)) throw Error(Errc::invalid_argument, "fps must be above zero");
}

Tracker::Tracker(Tracker&&) noexcept = default;
Tracker& Tracker::operator=(Tracker&&) noexcept = default;
Tracker::~Tracker() = default;

std::vector<Track> Tracker::update(std::span<const Box> boxes, std::span<const float> scores) {
  if (boxes.size() != scores.size()) throw Error(Errc::invalid_argument, "each box needs one score");
  auto& [options, entries, frames, last_id] = *state_;
  const double time = static_cast<double>(frames++) / options.fps;
  const double oldest = time - options.lost_seconds;
  std::erase_if(entries, [&](const State::Entry& entry) { return entry.motion.last_seen() < oldest; });

  std::vector<tracking::Detection> detections(boxes.size());
  for (size_t i = 0; i < boxes.size(); ++i) detections[i] = {boxes[i], scores[i] >= options.start_score};
  std::vector<const tracking::Motion*> motions(entries.size());
  std::ranges::transform(entries, motions.begin(), [](const State::Entry& entry) { return &entry.motion; });
  const std::vector<int> chosen = tracking::associate(motions, detections, time);

  std::vector<Track> seen;
  for (size_t t = 0; t < chosen.size(); ++t) {
    if (chosen[t] == tracking::kUnassigned) continue;
    entries[t].motion.observe(boxes[chosen[t]], time);
    seen.push_back({entries[t].id, entries[t].motion.predict(time), static_cast<size_t>(chosen[t])});
    detections[chosen[t]].strong = false;
  }
  for (size_t d = 0; d < detections.size(); ++d) {
    if (!detections[d].strong) continue;
    entries.push_back({++last_id, {boxes[d], time}});
    seen.push_back({last_id, boxes[d], d});
  }
  return seen;
}

}  // namespace l1face
