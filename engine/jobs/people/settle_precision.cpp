#include "engine/jobs/people/settle_precision.h"

#include "engine/io/photo.h"
#include "engine/vision/detector.h"
#include "engine/vision/precision_trial.h"
#include "engine/vision/self_check.h"

namespace l1face {
namespace {

std::optional<Precision> try_photos(const FaceModels& models, std::span<const std::filesystem::path> files) {
  if (files.size() < PrecisionTrial::kFaces) return std::nullopt;
  PrecisionTrial trial(models);
  Detector detector(models);
  for (const std::filesystem::path& file : files) {
    try {
      const Image photo = read_photo(file);
      if (const std::vector<Face> faces = detector.detect(photo.view()); !faces.empty())
        trial.add(photo.view(), faces[0].landmarks);
    } catch (const Error&) {
      continue;  // A video, or a bad file that the caller's own job has reported.
    }
    if (trial.verdict()) break;
  }
  return trial.verdict();
}

std::optional<Precision> try_crops(const FaceModels& models, const GalleryFile& gallery) {
  std::vector<StoredCrop> crops;
  for (const Person& person : gallery.people()) {
    for (Template& stored : gallery.templates(person.name)) {
      if (stored.crop && crops.size() < PrecisionTrial::kFaces) crops.push_back(std::move(*stored.crop));
    }
    if (crops.size() < PrecisionTrial::kFaces) continue;
    PrecisionTrial trial(models);
    for (const StoredCrop& crop : crops) trial.add(decode_photo(crop.jpeg).view(), crop.landmarks);
    return trial.verdict();
  }
  return std::nullopt;
}

}  // namespace

std::optional<Precision> settle_precision(const FaceModels& models, const std::filesystem::path& verdict_dir,
                                          std::span<const std::filesystem::path> files, const GalleryFile* gallery) {
  if (!models.precision_is_open()) return std::nullopt;
  std::optional<Precision> verdict = try_photos(models, files);
  if (!verdict && gallery != nullptr) verdict = try_crops(models, *gallery);
  if (verdict) remember_precision(verdict_dir, models.pack().embedder.file, *verdict);
  return verdict;
}

}  // namespace l1face
