#include "engine/live/scene.h"

#include <cmath>

#include "engine/identity/thresholds.h"
#include "engine/media/photo/photo.h"
#include "engine/media/scaler.h"
#include "engine/pipeline/heads.h"
#include "engine/pipeline/pipeline.h"
#include "render/overlay/hiding.h"

namespace l1face {
namespace {

/// Together they set most of what a visit takes on the disk.
constexpr int kSceneSide = 1280;
constexpr int kSceneJpegQuality = 75;

Box pixels_of(const Box& shares, const Image& picture) {
  const auto width = static_cast<float>(picture.width()), height = static_cast<float>(picture.height());
  return {shares.x * width, shares.y * height, shares.width * width, shares.height * height};
}

Image shrunk(const Image& picture) {
  const double scale = std::min(1.0, static_cast<double>(kSceneSide) / std::max(picture.width(), picture.height()));
  const auto fit = [&](int length) { return std::max(1, static_cast<int>(std::lround(length * scale))); };
  return Image(Resizer(PixelFormat::bgr, fit(picture.width()), fit(picture.height())).resize(picture.view()));
}

std::vector<Head> heads_in(const ImageView& picture, const FaceModels& models) {
  std::vector<Head> heads;
  const auto take = [&](const TrackedFrame& frame) {
    for (const FaceOnTrack& face : frame.faces) heads.push_back({face.face.box});
    for (const PossibleFace& face : frame.possible_faces) heads.push_back({.face = face.box, .is_guess = true});
  };
  Pipeline(models, same_face_threshold(models.pack()), {.hindsight = 0, .find_possible_faces = true}, take)
      .push(picture, 0);
  return heads;
}

void blank(Image& picture, const Box& zone) {
  constexpr int kBytes = bytes_per_pixel(PixelFormat::bgr);
  const auto within = [](float place, int size) { return std::clamp(static_cast<int>(place), 0, size); };
  const int left = within(zone.x, picture.width()), right = within(std::ceil(zone.right()), picture.width());
  for (int y = within(zone.y, picture.height()); y < within(std::ceil(zone.bottom()), picture.height()); ++y)
    std::fill(picture.row(y) + left * kBytes, picture.row(y) + right * kBytes, 0);
}

}  // namespace

Box shares_of(const Box& box, const ImageView& picture) {
  const auto width = static_cast<float>(picture.width), height = static_cast<float>(picture.height);
  return {box.x / width, box.y / height, box.width / width, box.height / height};
}

std::string developed(const Scene& scene, const FaceModels& models) {
  constexpr float kSameFaceOverlap = 0.4F;
  Image picture = shrunk(*scene.picture);
  const Box visitor = pixels_of(scene.visitor, picture);
  std::vector<Head> heads{{.face = visitor, .is_kept = true}};
  for (const Box& other : scene.others) heads.push_back({pixels_of(other, picture)});
  for (const Head& head : heads_in(picture.view(), models)) {
    if (iou(head.face, visitor) < kSameFaceOverlap) heads.push_back(head);
  }
  hide(picture, masks_for(heads));
  for (const Box& zone : scene.zones) blank(picture, pixels_of(zone, picture));
  return encode_jpeg(picture.view(), kSceneJpegQuality);
}

}  // namespace l1face
