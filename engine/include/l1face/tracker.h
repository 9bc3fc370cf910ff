// Follows boxes from frame to frame, whatever they hold.
//
//   l1face::Tracker tracker({.fps = 30});
//   for (const l1face::Track& track : tracker.update(boxes, scores)) draw(track.box, track.id);
//
// Threads: one thread drives a Tracker.
#pragma once

#include <l1face/geometry.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace l1face {

struct TrackerOptions {
  double fps = 30;
  float start_score = 0.7F;  ///< A weaker detection may continue a track, but starts none.
  double lost_seconds = 1;   ///< How long a track waits for its object to come back.
};

struct Track {
  int64_t id = 0;        ///< Counted from 1, and never used twice.
  Box box;               ///< Smoothed.
  size_t detection = 0;  ///< Which of this frame's boxes it took.
};

class Tracker {
 public:
  /// Throws if an option is out of range.
  explicit Tracker(const TrackerOptions& options = {});
  Tracker(Tracker&&) noexcept;
  Tracker& operator=(Tracker&&) noexcept;
  ~Tracker();

  /// Takes the next frame's detections, and returns the tracks seen in it, oldest first. Call it for empty frames too.
  /// Throws, and changes nothing, if a box has no area or a number is not finite.
  std::vector<Track> update(std::span<const Box> boxes, std::span<const float> scores);
  /// The number of tracks that it holds, seen or lost.
  size_t size() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace l1face
