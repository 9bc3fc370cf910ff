#include "engine/vision/detector.h"

#include "engine/core/files.h"
#include "engine/nn/session.h"
#include "engine/vision/resized_picture.h"

namespace l1face {
namespace {

constexpr std::array kStrides{8, 16, 32};
/// YuNet's outputs come head by head, and stride by stride within a head.
enum Head { kClass, kObject, kBox, kLandmarks };
constexpr std::array kHeadChannels{1, 1, 4, 10};

/// From one pass over a still picture to the next, coarser one.
constexpr float kPyramidStep = 3;
/// A pass keeps the faces up to this side, in its own pixels, and leaves larger ones to the next.
constexpr float kLargestFace = 256;
/// Large pictures are searched in tiles, to bound the memory.
constexpr float kTileSide = 2048;

// For a box that the caller brings.
/// The caller vouches for the face, so a faint detection is better than none.
constexpr float kVouchedScore = 0.3F;
/// Detectors draw boxes differently, from the brows down or around the hair, but one that overlaps less is another's.
constexpr float kVouchedOverlap = 0.2F;
/// The side that a face is resized to if it is not found at its own: the detector's best.
constexpr float kEasiestSide = 100;
/// In shares of a box.
constexpr Landmarks kUsualLandmarks{{{0.28F, 0.39F}, {0.72F, 0.39F}, {0.5F, 0.58F}, {0.31F, 0.74F}, {0.69F, 0.74F}}};

/// Whether `other` is `face` again, or a part of it. A pass that is too fine for a face takes an ear or an eye for one.
bool covers(const Face& face, const Face& other) {
  const float shared = intersection(face.box, other.box).area() / std::min(face.box.area(), other.box.area());
  const bool alike = std::min(face.box.area(), other.box.area()) > 0.1F * std::max(face.box.area(), other.box.area());
  const bool doubtful_part =
      face.box.side() > std::max(kLargestFace, 2 * other.box.side()) && other.score < face.score - 0.15F;
  return iou(face.box, other.box) > 0.3F || (alike && shared > 0.8F) || (doubtful_part && shared > 0.25F);
}

/// Drops each face that an earlier one makes `redundant`.
template <class Redundant>
void thin_out(std::vector<Face>& faces, Redundant redundant) {
  auto end = faces.begin();
  for (const Face& face : faces) {
    if (std::none_of(faces.begin(), end, [&](const Face& kept) { return redundant(kept, face); })) *end++ = face;
    if (end - faces.begin() > Detector::kMaxFaces)
      throw Error(Errc::limit_exceeded,
                  "over the limit of " + std::to_string(Detector::kMaxFaces) + " faces in one picture");
  }
  faces.erase(end, faces.end());
}

/// Appends the faces of one stride. `origin` and `scale` say where the network's input came from.
void decode(const nn::Session& session, size_t level, Point origin, float scale, float min_score,
            std::vector<Face>& faces) {
  const auto head = [&](Head which) { return session.output(which * kStrides.size() + level); };
  const nn::OutputView classes = head(kClass), objects = head(kObject), boxes = head(kBox), marks = head(kLandmarks);
  const float cell = static_cast<float>(kStrides[level]) / scale;
  // The score is the root of two sigmoids' product, so each must reach its square: test that before any exp().
  const float least_logit = -std::log(1 / (min_score * min_score) - 1);
  for (int y = 0; y < classes.size().height; ++y) {
    for (int x = 0; x < classes.size().width; ++x) {
      if (objects.raw(y, x, 0) < least_logit) continue;
      const float score = std::sqrt(classes.at(y, x, 0) * objects.at(y, x, 0));
      if (!(score >= min_score)) continue;
      const auto point = [&](const nn::OutputView& offsets, int first) {
        return Point{origin.x + (static_cast<float>(x) + offsets.at(y, x, first)) * cell,
                     origin.y + (static_cast<float>(y) + offsets.at(y, x, first + 1)) * cell};
      };
      Face face{Box::around(point(boxes, 0), std::exp(boxes.at(y, x, 2)) * cell, std::exp(boxes.at(y, x, 3)) * cell),
                {},
                score};
      for (int i = 0; i < 5; ++i) face.landmarks[i] = point(marks, 2 * i);
      if (std::isnormal(face.box.area())) faces.push_back(face);
    }
  }
}

}  // namespace

void keep_best_of_each(std::vector<Face>& faces) {
  std::ranges::sort(faces, std::greater{}, &Face::score);
  thin_out(faces, covers);
}

void check_detector(const nn::Network& network, const std::filesystem::path& file) {
  const std::vector<nn::Output>& outputs = network.outputs();
  bool fits = network.input_channels() == 3 && outputs.size() == kHeadChannels.size() * kStrides.size();
  if (fits) {
    nn::Plan plan;
    plan.make(network, network.input_size(), 0);
    for (size_t i = 0; i < outputs.size(); ++i) {
      const int stride = kStrides[i % kStrides.size()];
      const nn::Size cells{network.input_size().width / stride, network.input_size().height / stride};
      fits = fits && outputs[i].channels == kHeadChannels[i / kStrides.size()] &&
             outputs[i].sigmoid == (i / kStrides.size() <= kObject) && plan.tensors[outputs[i].layer].size == cells;
    }
  }
  if (!fits) throw Error(Errc::bad_format, file, "this network is not a YuNet face detector");
}

Detector::Detector(const FaceModels& models)
    : session_(std::make_unique<nn::Session>(models.detector())), picture_(std::make_unique<ResizedPicture>()) {}

Detector::~Detector() = default;

std::vector<Face> Detector::detect_region(const ImageView& image, const Box& region, float scale, float min_score) {
  std::vector<Face> faces;
  if (image.width < 1 || image.height < 1) return faces;
  const auto padded = [&](float side) {
    return round_up(std::max(static_cast<int>(std::lround(side * scale)), 1), kStrides.back());
  };
  const nn::Size size{padded(region.width), padded(region.height)};
  picture_->show(image, {region.x, region.y}, scale, size);
  session_->run(size, *picture_);
  for (size_t level = 0; level < kStrides.size(); ++level) {
    decode(*session_, level, {region.x, region.y}, scale, min_score, faces);
  }
  keep_best_of_each(faces);
  return faces;
}

// Tiles overlap by more than the largest face, and each keeps the faces centred in its own part.
std::vector<Face> Detector::detect_in_tiles(const ImageView& image, float scale, float min_score) {
  const Box whole{0, 0, static_cast<float>(image.width), static_cast<float>(image.height)};
  const float side = kTileSide / scale;
  const float margin = 0.75F * kLargestFace / scale;
  std::vector<Face> faces;
  for (int row = 0; static_cast<float>(row) * side < whole.height; ++row) {
    for (int column = 0; static_cast<float>(column) * side < whole.width; ++column) {
      const Box own{static_cast<float>(column) * side, static_cast<float>(row) * side, side, side};
      const Box tile = intersection(Box::around(own.centre(), side + 2 * margin, side + 2 * margin), whole);
      for (const Face& face : detect_region(image, tile, scale, min_score)) {
        if (intersection(face.box, own).area() >= 0.2F * intersection(face.box, whole).area()) faces.push_back(face);
      }
      keep_best_of_each(faces);
    }
  }
  return faces;
}

std::vector<Face> Detector::detect(const ImageView& image, float min_score) {
  // Landmarks are best from the finest pass that sees a face at a size it knows, so those detections come first.
  std::vector<Face> faces;
  std::vector<Face> too_large;
  for (int level = 0;; ++level) {
    const float scale = std::pow(kPyramidStep, static_cast<float>(-level));
    for (const Face& face : detect_in_tiles(image, scale, min_score)) {
      const float side = face.box.side() * scale;
      if (side > kLargestFace) {
        too_large.insert(too_large.begin(), face);
      } else if (level == 0 || side >= kLargestFace / kPyramidStep / 2) {
        faces.push_back(face);
      }
    }
    if (static_cast<float>(std::min(image.width, image.height)) * scale <= kLargestFace) break;
  }
  faces.insert(faces.end(), too_large.begin(), too_large.end());
  thin_out(faces, [](const Face& a, const Face& b) { return iou(a.box, b.box) > 0.6F; });
  keep_best_of_each(faces);
  return faces;
}

// The first pass has the scale and the grid of cells that detect() would use, and so finds the same landmarks.
Landmarks Detector::landmarks_in(const ImageView& image, const Box& box) {
  float own_scale = 1;
  while (box.side() * own_scale > kLargestFace) own_scale /= kPyramidStep;
  const auto overlap = [&](const Face& face) { return iou(face.box, box); };
  for (const float scale : {own_scale, kEasiestSide / box.side()}) {
    const float cell = static_cast<float>(kStrides.back()) / scale;
    const Box around = Box::around(box.centre(), 2 * (box.side() + cell), 2 * (box.side() + cell));
    const Box inside = intersection(around, {0, 0, static_cast<float>(image.width), static_cast<float>(image.height)});
    const Point origin{std::floor(inside.x / cell) * cell, std::floor(inside.y / cell) * cell};
    const Box region{origin.x, origin.y, inside.right() - origin.x, inside.bottom() - origin.y};
    const std::vector<Face> faces = detect_region(image, region, scale, kVouchedScore);
    const auto best = std::ranges::max_element(faces, {}, overlap);
    if (best != faces.end() && overlap(*best) >= kVouchedOverlap) return best->landmarks;
  }
  Landmarks usual = kUsualLandmarks;
  for (Point& point : usual) point = {box.x + point.x * box.width, box.y + point.y * box.height};
  return usual;
}

}  // namespace l1face
