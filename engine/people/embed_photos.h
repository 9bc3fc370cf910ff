#pragma once

#include "engine/enrolment/picture_faces.h"

namespace l1face {

void embed_photos(Stills& stills, std::span<const std::filesystem::path> photos, const PhotoOptions& options,
                  const PhotoSink& sink);

}  // namespace l1face
