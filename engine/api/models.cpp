// What Models do with files, the network and OpenCV. The rest of them is in engine/recognition.
#include <l1face/models.h>

#include "engine/api/internals.h"
#include "engine/core/files.h"
#include "engine/media/photo/photo.h"
#include "engine/people/calibrate_folder.h"
#include "engine/people/embed_photos.h"
#include "engine/people/settle_precision.h"
#include "engine/reference/opencv_network.h"

namespace l1face {

Models::Models(const ModelOptions& options) : state_(Internals::load(options, http_get, load_with_opencv)) {}

void Models::embed_photos(std::span<const std::filesystem::path> photos, const PhotoOptions& options,
                          const PhotoSink& sink) const {
  l1face::embed_photos(state_->stills, photos, options, sink);
}

Verification Models::verify(const std::filesystem::path& a, const std::filesystem::path& b,
                            std::optional<float> threshold) const {
  const auto embed_one = [&](const std::filesystem::path& file) {
    return about_file(file, [&] { return embed_largest_face(state_->stills, read_photo(file).view()); });
  };
  const Embedding first = embed_one(a);
  return verify_embeddings(first, embed_one(b), threshold);
}

std::optional<Precision> Models::try_int8(std::span<const std::filesystem::path> photos) const {
  return settle_precision(state_->stills, photos, nullptr);
}

CalibrationResult calibrate(const Models& models, const std::filesystem::path& folder,
                            const CalibrateOptions& options) {
  return calibrate_folder(Internals::stills(models), folder, options);
}

}  // namespace l1face
