#include "engine/people/settle_precision.h"

#include "engine/media/photo/photo.h"
#include "engine/vision/precision_trial.h"
#include "engine/vision/self_check.h"
#include "models/user_settings.h"

namespace l1face {
namespace {

std::optional<Precision> try_photos(Stills& stills, std::span<const std::filesystem::path> files) {
  if (files.size() < PrecisionTrial::kFaces) return std::nullopt;
  PrecisionTrial trial(stills.models());
  for (const std::filesystem::path& file : files) {
    try {
      const Image photo = read_photo(file);
      if (const std::vector<Face> faces = stills.detect(photo.view()); !faces.empty())
        trial.add(photo.view(), faces[0].landmarks);
    } catch (const Error&) {
      continue;  // A video, or a bad file that the caller's own job has reported.
    }
    if (trial.verdict()) break;
  }
  return trial.verdict();
}

std::optional<Precision> try_crops(const FaceModels& models, const GalleryDatabase& gallery) {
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

std::optional<Precision> settle_precision(Stills& stills, std::span<const std::filesystem::path> files,
                                          const GalleryDatabase* gallery) {
  const FaceModels& models = stills.models();
  if (!models.precision_is_open() || recall_precision(verdict_dir(), models.pack().embedder.file)) return std::nullopt;
  std::optional<Precision> verdict = try_photos(stills, files);
  if (!verdict && gallery != nullptr) verdict = try_crops(models, *gallery);
  if (verdict) remember_precision(verdict_dir(), models.pack().embedder.file, *verdict);
  return verdict;
}

}  // namespace l1face
