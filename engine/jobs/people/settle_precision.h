#pragma once

#include <optional>
#include <span>

#include "engine/gallery/gallery_file.h"
#include "engine/vision/face_models.h"

namespace l1face {

/// If the embedder's precision is still open, tries int8 on the faces in `files`, or else on the gallery's crops, and
/// stores the verdict for later runs. Empty if there was nothing to settle or there are too few faces.
std::optional<Precision> settle_precision(const FaceModels& models, const std::filesystem::path& verdict_dir,
                                          std::span<const std::filesystem::path> files, const GalleryFile* gallery);

}  // namespace l1face
