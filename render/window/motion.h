// Steadies the faces' boxes for the eye, and remembers where they have been.
#pragma once

#include <deque>
#include <map>
#include <span>

#include "render/window/scene.h"

namespace l1face::render {

inline constexpr double kTrailSeconds = 1;

struct Motion {
  struct Step {
    Point place;  ///< The middle of the box's lower edge, so that a trail stays off the face.
    double time = 0;
  };

  Box box;
  double seen = 0;
  std::deque<Step> trail;  ///< The oldest first.
};

class Motions {
 public:
  /// Takes a frame's faces, and forgets every other track. The same frame may come again.
  void update(std::span<const Face> faces, double time);
  /// Requires a track of the last update.
  const Motion& operator[](int64_t track) const { return motions_.at(track); }

 private:
  std::map<int64_t, Motion> motions_;
};

}  // namespace l1face::render
