#include "engine/pipeline/recent_frames.h"

#include "engine/pipeline/face_patch.h"
#include "engine/vision/upright.h"

namespace l1face {
namespace {

/// Bounds the memory at a high frame rate, where half a second is then not reached.
constexpr size_t kMostRecentFrames = 32;
/// A grey frame has few pixels to a face, so a larger view shows no more.
constexpr CloseUp kLookingBack{42, 96};

std::optional<Face> detect_in_grey(Detector& detector, const GreyFrame& frame, const Face& expected) {
  const auto step = static_cast<float>(frame.step());
  const std::optional<Face> found =
      look_again(detector, frame.view(), scaled(expected, 1 / step), kLookingBack, expected.roll);
  return found ? std::optional(scaled(*found, step)) : std::nullopt;
}

}  // namespace

const GreyFrame& RecentFrames::add(const ImageView& frame, int step, double time, size_t in_shot) {
  Kept spare;
  while (!frames_.empty() &&
         (frames_.size() > in_shot || frames_.back().time <= time - seconds_ || frames_.size() >= kMostRecentFrames)) {
    spare = std::move(frames_.back());
    frames_.pop_back();
  }
  spare.grey.assign(frame, step);
  if (seconds_ > 0) spare.grey.view();  // It may be wanted after `frame` has gone.
  spare.time = time;
  return frames_.emplace_front(std::move(spare)).grey;
}

std::vector<Face> RecentFrames::follow_back(Detector& detector, Face face, const IsFree& is_free) const {
  std::vector<Face> earlier;
  if (frames_.size() < 2 || !is_free(1, face.box)) return earlier;  // As at most looks, which need no patch.
  FacePatch patch(frames_.front().grey, face);
  Point stride;
  for (size_t age = 1; age < frames_.size(); ++age) {
    const Point from = face.box.centre();
    face.box.x += stride.x;
    face.box.y += stride.y;
    if (!is_free(age, face.box)) break;
    const GreyFrame& grey = frames_[age].grey;
    if (const FacePatch::Match match = patch.find(grey, face.box.centre()); match.likeness >= kCarriedLikeness) {
      face = match.face;
      face.score = 0;
    } else if (const std::optional<Face> found = detect_in_grey(detector, grey, face)) {
      face = *found;
      patch = FacePatch(grey, face);
    } else {
      break;
    }
    stride = {face.box.centre().x - from.x, face.box.centre().y - from.y};
    earlier.push_back(face);
  }
  return earlier;
}

}  // namespace l1face
