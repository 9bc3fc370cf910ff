#pragma once

#include <optional>
#include <span>

#include "engine/gallery/gallery_database.h"
#include "engine/vision/stills.h"

namespace l1face {

/// If the embedder's precision is still open, tries int8 on the faces in `files`, or else on the gallery's crops, and
/// stores the verdict for later runs. Empty if there was nothing to settle or there are too few faces.
std::optional<Precision> settle_precision(Stills& stills, std::span<const std::filesystem::path> files,
                                          const GalleryDatabase* gallery);

}  // namespace l1face
