#include "engine/vision/photo_search.h"

#include <algorithm>

#include "engine/vision/detector_family.h"
#include "engine/vision/regions.h"
#include "engine/vision/resized_picture.h"
#include "engine/vision/roll.h"
#include "engine/vision/upright.h"

namespace l1face {
namespace {

/// From one pass over the picture to the next, coarser one.
constexpr float kPyramidStep = 3;
/// Large pictures are searched in tiles, to bound the memory. A turned one is held whole as floats, and so is smaller.
constexpr float kTileSide = 2048;
constexpr float kTurnedTileSide = 1024;

/// A level pass misses one sideways face in eight, and hardly any that is upside down. So a coarse pass is made at each
/// quarter turn, with at most this long a side. Longer finds smaller faces, and slows every photo.
constexpr float kSidewaysSide = 256;
constexpr float kQuarterTurn = degrees(90);
/// So many faint detections are tried in every direction, which bounds what a busy picture costs.
constexpr size_t kMostHints = 8;
/// A turn that moves the landmarks less is within their noise, and they stay those that stored templates were made
/// with.
constexpr float kLeastCorrection = degrees(4);
/// Up to this roll, the level pass draws the better box.
constexpr float kLevelBoxRoll = degrees(35);

// For a search that has a smallest face.
/// That face's side in the finest pass. Less misses profiles and dim faces, and time goes as its square.
constexpr float kSmallestWantedSide = 20;
/// A coarse pass draws rough boxes, so those down to this share of the smallest face are followed up.
constexpr float kRoughSideShare = 0.75F;

// For a search that scouts at the pyramid's second level, in place of the first.
/// In a smaller picture, the pass that is saved costs too little.
constexpr float kLeastScoutedArea = 2e6F;
/// A face under this side is at the limit of the scout's sight, so the faintest trace counts. A higher score is faster,
/// and loses more of the small faces that stand alone.
constexpr float kTraceSide = 64;
constexpr float kTraceScore = 0.01F;
/// A face this small has smaller neighbours that leave no trace, so the search goes this far around it.
constexpr float kCrowdSide = 40;
constexpr float kCrowdMargin = 256;
/// With less around it, the detector scores a face lower than in a pass over the whole.
constexpr float kLeastMargin = 32;
constexpr float kMarginShare = 0.25F;

// For a box that the caller brings.
/// The caller vouches for the face, so a faint detection is better than none.
constexpr float kVouchedScore = 0.3F;
/// Detectors draw boxes differently, from the brows down or around the hair, but one that overlaps less is another's.
constexpr float kVouchedOverlap = 0.2F;
/// The side that a face is resized to if it is not found at its own: the detector's best.
constexpr float kEasiestSide = 100;

Box whole_of(const ImageView& image) {
  return {0, 0, static_cast<float>(image.width), static_cast<float>(image.height)};
}

// Tiles overlap by more than the largest face, and each keeps the faces centred in its own part.
std::vector<Face> search_tiles(Detector& detector, const SearchedPicture& image, const Box& whole, float scale,
                               float min_score, float roll) {
  const float side = (roll != 0 ? kTurnedTileSide : kTileSide) / scale;
  const float margin = 0.75F * kLargestFace / scale;
  std::vector<Face> faces;
  for (int row = 0; static_cast<float>(row) * side < whole.height; ++row) {
    for (int column = 0; static_cast<float>(column) * side < whole.width; ++column) {
      const Box own{whole.x + static_cast<float>(column) * side, whole.y + static_cast<float>(row) * side, side, side};
      Box tile = intersection(Box::around(own.centre(), side + 2 * margin, side + 2 * margin), whole);
      if (roll != 0) tile = Box::around(tile.centre(), tile.height, tile.width);
      for (const Face& face : detector.detect_region(image, tile, scale, min_score, roll)) {
        if (intersection(face.box, own).area() >= 0.2F * intersection(face.box, whole).area()) faces.push_back(face);
      }
      keep_best_of_each(faces);
    }
  }
  return faces;
}

/// What a pass at full size would find, from passes over the places where a coarser one has `scouted` something small.
std::vector<Face> search_around(Detector& detector, const SearchedPicture& image, std::span<const Face> scouted,
                                float min_score) {
  const Box whole = whole_of(image.whole);
  std::vector<Box> regions;
  for (const Face& face : scouted) {
    const float side = face.box.side();
    if (side > kLargestFace || (side > kTraceSide && face.score < kHintScore)) continue;
    const bool is_in_crowd = side < kCrowdSide && face.score >= kWeakScore;
    const float margin = is_in_crowd ? kCrowdMargin : kLeastMargin + kMarginShare * side;
    const Box around = Box::around(face.box.centre(), face.box.width + 2 * margin, face.box.height + 2 * margin);
    add_region(regions, fitted(around, whole, 1, kDetectorStrides.back()));
  }
  std::vector<Face> faces;
  for (const Box& region : regions)
    std::ranges::copy(search_tiles(detector, image, region, 1, min_score, 0), std::back_inserter(faces));
  return faces;
}

/// All level passes, with what they find twice. Landmarks are best from the finest pass that sees a face at a size it
/// knows, so those detections come first.
std::vector<Face> search_scales(Detector& detector, const SearchedPicture& image, float finest, bool scouts,
                                float min_score) {
  const Box whole = whole_of(image.whole);
  std::vector<Face> faces;
  std::vector<Face> too_large;
  const auto keep = [&](const std::vector<Face>& found, float scale, bool is_finest) {
    for (const Face& face : found) {
      const float side = face.box.side() * scale;
      if (face.score < min_score) continue;
      if (side > kLargestFace) {
        too_large.insert(too_large.begin(), face);
      } else if (is_finest || side >= kLargestFace / kPyramidStep / 2) {
        faces.push_back(face);
      }
    }
  };
  for (int level = 0;; ++level) {
    const float scale = finest * std::pow(kPyramidStep, static_cast<float>(-level));
    const bool is_scout = scouts && level == 0;
    const std::vector<Face> found = search_tiles(detector, image, whole, scale, is_scout ? kTraceScore : min_score, 0);
    if (is_scout) keep(search_around(detector, image, found, min_score), 1, true);
    keep(found, scale, level == 0 && !scouts);
    if (std::min(whole.width, whole.height) * scale <= kLargestFace) break;
  }
  faces.insert(faces.end(), too_large.begin(), too_large.end());
  return faces;
}

bool are_one(const Face& a, const Face& b) { return iou(a.box, b.box) > 0.6F; }

/// Gives the faces that were small in the `finest` pass the landmarks and scores that a finer one would have.
void look_closer(Detector& detector, const SearchedPicture& image, float finest, std::vector<Face>& faces) {
  thin_out(faces, are_one);
  for (Face& face : faces) {
    if (face.box.side() * finest >= kLargestFace / kPyramidStep) continue;
    const std::optional<Face> closer = look_again(detector, image, face, kAligning, 0);
    if (closer && closer->score > face.score - kAlignedScoreLoss)
      face = {closer->box, closer->landmarks, std::max(closer->score, face.score)};
  }
}

/// Takes a detection from a level pass.
Face aligned(Detector& detector, const SearchedPicture& image, const Face& face) {
  const Face turned = upright(detector, image, face);
  if (std::abs(turned.roll) > kLevelBoxRoll)
    return {turned.box, turned.landmarks, std::max(turned.score, face.score), turned.roll};
  if (std::abs(wrapped(roll_of(turned.landmarks) - roll_of(face.landmarks))) < kLeastCorrection) return face;
  return {face.box, turned.landmarks, face.score, turned.roll};
}

/// Adds the hints that prove to be faces in some direction.
void add_turned(Detector& detector, const SearchedPicture& image, std::vector<Face> hints, size_t most,
                std::vector<Face>& faces) {
  std::ranges::copy(follow_hints(detector, image, std::move(hints), most, faces), std::back_inserter(faces));
  keep_best_of_each(faces);
}

bool is_sideways(const Face& face) { return std::abs(std::abs(face.roll) - kQuarterTurn) < kQuarterTurn / 3; }

std::vector<Face> search(Detector& detector, const ImageView& photo, float min_score, float min_face, bool scouts,
                         std::vector<Face>* faint) {
  const Box whole = whole_of(photo);
  const float side = whole.side();
  const float finest = kSmallestWantedSide / std::max(kSmallestWantedSide, std::min(min_face, side));
  const float first = scouts ? 1 / kPyramidStep : finest;
  SearchedPicture image = photo;
  const Image copy = first < 1 ? resized_copy(photo, first) : Image();
  if (!copy.empty()) {
    image.copy = copy.view();
    image.copy_scale = first;
  }
  const auto wanted = [&](std::vector<Face> found) {
    std::erase_if(found, [&](const Face& face) { return face.box.side() < kRoughSideShare * min_face; });
    return found;
  };

  std::vector<Face> faces;
  std::vector<Face> hints;
  const float coarse = std::min({1 / kPyramidStep, kSidewaysSide / side, finest});
  for (const float roll : {kQuarterTurn, -kQuarterTurn})
    std::ranges::copy(wanted(search_tiles(detector, image, whole, coarse, kWeakScore, roll)),
                      std::back_inserter(hints));
  std::vector<Face> level = wanted(search_scales(detector, image, first, scouts, std::min(min_score, kHintScore)));
  if (finest < 1) look_closer(detector, image, finest, level);
  for (const Face& face : level) (face.score >= std::min(min_score, kFaceScore) ? faces : hints).push_back(face);
  if (faint != nullptr) {
    *faint = hints;
    std::erase_if(*faint, [](const Face& hint) { return hint.roll != 0 && hint.score < kFaceScore; });
  }
  thin_out(faces, are_one);
  keep_best_of_each(faces);
  for (Face& face : faces) face = aligned(detector, image, face);
  add_turned(detector, image, std::move(hints), kMostHints, faces);
  // If many lie on their sides, the whole picture does, and its small faces are worth a pass too.
  if (const auto sideways = std::ranges::count_if(faces, is_sideways);
      sideways > 0 && 2 * sideways >= std::ssize(faces)) {
    const float roll = std::copysign(kQuarterTurn, std::ranges::find_if(faces, is_sideways)->roll);
    add_turned(detector, image, wanted(search_tiles(detector, image, whole, finest, kFaceScore, roll)), kMaxFaces,
               faces);
  }
  std::erase_if(faces, [&](const Face& face) { return face.score < min_score; });
  return faces;
}

}  // namespace

std::vector<Face> search_photo(Detector& detector, const ImageView& photo, float min_score, float min_face,
                               std::vector<Face>* faint) {
  return search(detector, photo, min_score, min_face, false, faint);
}

std::vector<Face> scout_photo(Detector& detector, const ImageView& photo) {
  return search(detector, photo, kFaceScore, 0, whole_of(photo).area() > kLeastScoutedArea, nullptr);
}

// The first pass has the scale and the grid of cells that a search would use, and so finds the same landmarks.
Landmarks landmarks_in(Detector& detector, const ImageView& image, const Box& box) {
  float own_scale = 1;
  while (box.side() * own_scale > kLargestFace) own_scale /= kPyramidStep;
  const auto overlap = [&](const Face& face) { return iou(face.box, box); };
  for (const float scale : {own_scale, kEasiestSide / box.side()}) {
    const float cell = static_cast<float>(kDetectorStrides.back()) / scale;
    const Box around = Box::around(box.centre(), 2 * (box.side() + cell), 2 * (box.side() + cell));
    const Box inside = intersection(around, whole_of(image));
    const Point origin{std::floor(inside.x / cell) * cell, std::floor(inside.y / cell) * cell};
    const Box region{origin.x, origin.y, inside.right() - origin.x, inside.bottom() - origin.y};
    const std::vector<Face> faces = detector.detect_region(image, region, scale, kVouchedScore);
    const auto best = std::ranges::max_element(faces, {}, overlap);
    if (best != faces.end() && overlap(*best) >= kVouchedOverlap) return aligned(detector, image, *best).landmarks;
  }
  if (const std::optional<Face> turned = find_turned(detector, image, {box})) return turned->landmarks;
  Landmarks usual = kUsualLandmarks;
  for (Point& point : usual) point = {box.x + point.x * box.width, box.y + point.y * box.height};
  return usual;
}

}  // namespace l1face
