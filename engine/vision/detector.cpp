#include "engine/vision/detector.h"

#include "engine/nn/session.h"
#include "engine/vision/detector_family.h"
#include "engine/vision/roll.h"
#include "engine/vision/turned_picture.h"

namespace l1face {
namespace {

/// A face in a close-up is someone else if it has grown or shrunk more, and is cut off if less of it lies inside.
constexpr float kLeastGrowth = 0.6F;
constexpr float kMostGrowth = 1.6F;
constexpr float kLeastShareInside = 0.9F;

/// The upright box around the ellipse that fills `box`. One around its corners would be far larger than a face.
Box moved(const Box& box, const Similarity& to) {
  return Box::around(to(box.centre()), std::hypot(to.a * box.width, to.b * box.height),
                     std::hypot(to.b * box.width, to.a * box.height));
}

/// Several cells see each face with nearly one score, and put its landmarks some pixels apart. The least noise would
/// choose among them, so they vote. A cell's weight falls to nothing this far below the best score.
constexpr float kVotingRange = 0.1F;
constexpr float kVotingOverlap = 0.5F;

Face voted(const Face& best, std::span<const Face> cells) {
  Face face = best;
  float total = 0;
  for (const Face& cell : cells) {
    const float weight = cell.score - best.score + kVotingRange;
    if (weight <= 0 || iou(cell.box, best.box) < kVotingOverlap) continue;
    total += weight;
    const auto blend = [&](float& mean, float vote) { mean += weight / total * (vote - mean); };
    for (const auto part : {&Box::x, &Box::y, &Box::width, &Box::height}) blend(face.box.*part, cell.box.*part);
    for (size_t i = 0; i < face.landmarks.size(); ++i) {
      blend(face.landmarks[i].x, cell.landmarks[i].x);
      blend(face.landmarks[i].y, cell.landmarks[i].y);
    }
  }
  return face;
}

}  // namespace

// A pass that is too fine for a face takes an ear or an eye for one.
bool covers(const Face& face, const Face& other) {
  const float shared = intersection(face.box, other.box).area() / std::min(face.box.area(), other.box.area());
  const bool alike = std::min(face.box.area(), other.box.area()) > 0.1F * std::max(face.box.area(), other.box.area());
  const bool doubtful_part =
      face.box.side() > std::max(kLargestFace, 2 * other.box.side()) && other.score < face.score - 0.15F;
  return iou(face.box, other.box) > 0.3F || (alike && shared > 0.8F) || (doubtful_part && shared > 0.25F);
}

void thin_out(std::vector<Face>& faces, bool (*is_redundant)(const Face&, const Face&)) {
  auto end = faces.begin();
  for (const Face& face : faces) {
    if (std::none_of(faces.begin(), end, [&](const Face& kept) { return is_redundant(kept, face); })) *end++ = face;
    if (end - faces.begin() <= kMaxFaces) continue;
    if (face.score >= kFaceScore)
      throw Error(Errc::limit_exceeded, "over the limit of " + std::to_string(kMaxFaces) + " faces in one picture");
    --end;
  }
  faces.erase(end, faces.end());
}

void keep_best_of_each(std::vector<Face>& faces) {
  std::ranges::sort(faces, std::greater{}, &Face::score);
  thin_out(faces, covers);
}

struct Detector::Scratch {
  Scratch(const nn::Network& network, const DetectorFamily& family)
      : session(network), upright(family.channels, family.mean, family.std) {}

  nn::Session session;
  ResizedPicture upright;
  TurnedPicture turned{upright};
};

Detector::Detector(const FaceModels& models)
    : family_(models.detector_family()), scratch_(std::make_unique<Scratch>(models.detector(), family_)) {}

Detector::~Detector() = default;

std::vector<Face> Detector::detect_region(const SearchedPicture& image, const Box& region, float scale, float min_score,
                                          float roll) {
  std::vector<Face> faces;
  if (image.whole.width < 1 || image.whole.height < 1) return faces;
  const auto padded = [&](float side) {
    return round_up(std::max(static_cast<int>(std::lround(side * scale)), 1), kDetectorStrides.back());
  };
  const nn::Size size{padded(region.width), padded(region.height)};
  Similarity to_image{1 / scale, 0, {region.x, region.y}};
  auto& [session, upright, turned] = *scratch_;
  const bool copy_serves = scale <= image.copy_scale;
  const ImageView& source = copy_serves ? image.copy : image.whole;
  const float shrink = copy_serves ? image.copy_scale : 1;
  const auto shrunk = [&](Point point) { return Point{point.x * shrink, point.y * shrink}; };
  if (roll == 0) {
    upright.show(source, shrunk(to_image.shift), scale / shrink, size);
    session.run(size, upright);
  } else {
    to_image = turning(roll, 1 / scale, {region.width * scale / 2, region.height * scale / 2}, region.centre());
    turned.show(source, {to_image.a * shrink, to_image.b * shrink, shrunk(to_image.shift)}, size);
    session.run(size, turned);
  }
  for (size_t level = 0; level < kDetectorStrides.size(); ++level) family_.decode(session, level, min_score, faces);
  std::erase_if(faces, [](const Face& face) { return !(face.box.width > 0) || !(face.box.height > 0); });
  for (Face& face : faces) {
    face.box = moved(face.box, to_image);
    std::ranges::transform(face.landmarks, face.landmarks.begin(), to_image);
    face.roll = roll;
  }
  std::erase_if(faces, [](const Face& face) { return !std::isnormal(face.box.area()); });
  const std::vector<Face> cells = faces;
  keep_best_of_each(faces);
  for (Face& face : faces) face = voted(face, cells);
  return faces;
}

std::vector<Face> Detector::look_around(const SearchedPicture& image, const Box& box, CloseUp close_up, float roll) {
  const float scale = close_up.face_side / box.side();
  const Box region = Box::around(box.centre(), close_up.region_side / scale, close_up.region_side / scale);
  std::vector<Face> faces = detect_region(image, region, scale, kWeakScore, roll);
  std::erase_if(faces, [&](const Face& face) {
    const float growth = face.box.side() / box.side();
    return growth < kLeastGrowth || growth > kMostGrowth ||
           intersection(face.box, region).area() < kLeastShareInside * face.box.area();
  });
  return faces;
}

}  // namespace l1face
