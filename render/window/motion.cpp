#include "render/window/motion.h"

#include <algorithm>
#include <cmath>

namespace l1face::render {
namespace {

// A late place is easily seen, and a late size is not.
constexpr double kPlaceSeconds = 0.03;
constexpr double kSizeSeconds = 0.15;
constexpr float kStride = 0.06F;  // Of the box, between steps of a trail, so that jitter leaves none.
constexpr float kJumpOverlap = 0.3F;

Box eased(const Box& from, const Box& to, double seconds) {
  const auto ease = [&](float a, float b, double lag) {
    return std::lerp(b, a, static_cast<float>(std::exp(-seconds / lag)));
  };
  const Point centre{ease(from.centre().x, to.centre().x, kPlaceSeconds),
                     ease(from.centre().y, to.centre().y, kPlaceSeconds)};
  return Box::around(centre, ease(from.width, to.width, kSizeSeconds), ease(from.height, to.height, kSizeSeconds));
}

}  // namespace

void Motions::update(std::span<const Face> faces, double time) {
  std::erase_if(motions_, [&](auto& entry) { return std::ranges::count(faces, entry.first, &Face::track) == 0; });
  for (const Face& face : faces) {
    auto& [box, seen, trail] = motions_[face.track];
    if (iou(box, face.box) < kJumpOverlap) {
      box = face.box;
      trail.clear();
    } else if (time > seen) {
      box = eased(box, face.box, time - seen);
    } else {
      continue;
    }
    seen = time;
    const Point place{box.centre().x, box.bottom()};
    if (trail.empty() || distance(trail.back().place, place) > kStride * box.side()) trail.push_back({place, time});
    while (!trail.empty() && trail.front().time < time - kTrailSeconds) trail.pop_front();
  }
}

}  // namespace l1face::render
