// Moves a gallery to another pack, by embedding its crops again.
#pragma once

#include <functional>

#include "engine/gallery/gallery_file.h"
#include "engine/vision/face_models.h"

namespace l1face {

struct MigrateOptions {
  Cropless cropless = Cropless::refuse;
  int threads = 1;
  /// Gets the number of crops embedded so far, on the calling thread. Throwing stops the work.
  std::function<void(size_t)> progress;
};

/// Returns the number of templates. After any failure the gallery is as it was.
size_t migrate(GalleryFile& gallery, const FaceModels& models, const MigrateOptions& options);

}  // namespace l1face
