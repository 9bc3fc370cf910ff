#include "engine/pipeline/face_finder.h"

#include <algorithm>

namespace l1face {
namespace {

constexpr float kDefaultMinFace = 40;
// Sides in the detector's own pixels.
constexpr float kSmallestSide = 18;
constexpr float kLargestSide = 340;
constexpr float kFollowSide = 46;
constexpr float kRefineSide = 104;

}  // namespace

std::vector<Face> FaceFinder::search(const ImageView& frame) {
  const Box whole{0, 0, static_cast<float>(frame.width), static_cast<float>(frame.height)};
  const float short_side = std::min(whole.width, whole.height);
  const float min_face = min_face_.value_or(std::clamp(short_side / 15, kSmallestSide, kDefaultMinFace));
  float scale = kSmallestSide / min_face;
  std::vector<Face> faces = detector_.detect_region(frame, whole, scale, kWeakScore);
  while (short_side * scale > kLargestSide) {  // A close-up is too large for the pass before.
    scale /= 6;
    for (const Face& face : detector_.detect_region(frame, whole, scale, kWeakScore)) {
      if (face.box.side() * scale * 6 > kLargestSide / 2) faces.push_back(face);
    }
    keep_best_of_each(faces);
  }
  std::erase_if(faces, [&](const Face& face) { return face.box.side() < 0.75F * min_face; });
  return faces;
}

std::vector<Face> FaceFinder::search_photo(const ImageView& photo) {
  std::vector<Face> faces = detector_.detect(photo);
  std::erase_if(faces, [&](const Face& face) { return face.box.side() < min_face_.value_or(0); });
  return faces;
}

std::vector<Face> FaceFinder::look_around(const ImageView& frame, const Box& box, float face_side, float region_side) {
  const float scale = face_side / box.side();
  const Box region = Box::around(box.centre(), region_side / scale, region_side / scale);
  std::vector<Face> faces = detector_.detect_region(frame, region, scale, kWeakScore);
  std::erase_if(faces, [&](const Face& face) {
    const float growth = face.box.side() / box.side();
    return growth < 0.6F || growth > 1.6F || intersection(face.box, region).area() < 0.9F * face.box.area();
  });
  return faces;
}

std::vector<Face> FaceFinder::follow(const ImageView& frame, const Box& expected, float uncertainty) {
  return look_around(frame, expected, kFollowSide, uncertainty < 0.25F * expected.side() ? 96 : 128);
}

Face FaceFinder::refine(const ImageView& frame, const Face& face) {
  for (const Face& closer : look_around(frame, face.box, kRefineSide, 160)) {
    if (iou(closer.box, face.box) > 0.5F && closer.score > face.score - 0.1F) return closer;
  }
  return face;
}

}  // namespace l1face
