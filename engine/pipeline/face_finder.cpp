#include "engine/pipeline/face_finder.h"

#include <algorithm>

namespace l1face {
namespace {

/// In pixels. Smaller faces are seldom named, and the search's time goes as the inverse square of this.
constexpr float kDefaultMinFace = 40;
/// A small frame is searched down to this share of its short side, so that a postage-stamp video still has faces.
constexpr float kMinFaceShare = 1.0F / 15;
/// A face that hovers around the smallest size is kept down to this share of it, rather than flicker.
constexpr float kMinFaceTolerance = 0.75F;

// Sides in the detector's own pixels. Each is the least at which it does that job well, since time goes as the square.
constexpr float kSmallestSide = 18;
constexpr float kFollowSide = 46;
constexpr float kFollowRegion = 96;
constexpr float kWideFollowRegion = 128;
constexpr float kRefineSide = 104;
constexpr float kRefineRegion = 160;
/// A larger face is left to a pass that is kCloseUpStep times coarser.
constexpr float kLargestSide = 340;
constexpr float kCloseUpStep = 6;

/// A followed face whose place is less sure than this share of its side gets the wide region.
constexpr float kSureShareOfSide = 0.25F;
/// A face in a region is someone else if it has grown or shrunk more, and is cut off if less of it lies inside.
constexpr float kLeastGrowth = 0.6F;
constexpr float kMostGrowth = 1.6F;
constexpr float kLeastShareInside = 0.9F;
/// A closer look replaces a detection that it overlaps this much, unless it scores this much lower.
constexpr float kRefinedOverlap = 0.5F;
constexpr float kRefinedScoreLoss = 0.1F;

}  // namespace

std::vector<Face> FaceFinder::search(const ImageView& frame) {
  const Box whole{0, 0, static_cast<float>(frame.width), static_cast<float>(frame.height)};
  const float short_side = std::min(whole.width, whole.height);
  const float min_face = min_face_.value_or(std::clamp(short_side * kMinFaceShare, kSmallestSide, kDefaultMinFace));
  float scale = kSmallestSide / min_face;
  std::vector<Face> faces = detector_.detect_region(frame, whole, scale, kWeakScore);
  while (short_side * scale > kLargestSide) {  // A close-up is too large for the pass before.
    scale /= kCloseUpStep;
    for (const Face& face : detector_.detect_region(frame, whole, scale, kWeakScore)) {
      if (face.box.side() * scale * kCloseUpStep > kLargestSide / 2) faces.push_back(face);
    }
    keep_best_of_each(faces);
  }
  std::erase_if(faces, [&](const Face& face) { return face.box.side() < kMinFaceTolerance * min_face; });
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
    return growth < kLeastGrowth || growth > kMostGrowth ||
           intersection(face.box, region).area() < kLeastShareInside * face.box.area();
  });
  return faces;
}

std::vector<Face> FaceFinder::follow(const ImageView& frame, const Box& expected, float uncertainty) {
  const bool is_sure = uncertainty < kSureShareOfSide * expected.side();
  return look_around(frame, expected, kFollowSide, is_sure ? kFollowRegion : kWideFollowRegion);
}

Face FaceFinder::refine(const ImageView& frame, const Face& face) {
  for (const Face& closer : look_around(frame, face.box, kRefineSide, kRefineRegion)) {
    if (iou(closer.box, face.box) > kRefinedOverlap && closer.score > face.score - kRefinedScoreLoss) return closer;
  }
  return face;
}

}  // namespace l1face
