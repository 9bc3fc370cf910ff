#pragma once

#include <l1face/photo_embedding.h>

#include "engine/vision/stills.h"

namespace l1face {

PhotoEmbedding embed_photo(Stills& stills, const ImageView& photo, FaceChoice choice);
/// Throws Errc::no_usable_face if there is none.
Embedding embed_largest_face(Stills& stills, const ImageView& photo);
void embed_photos(Stills& stills, std::span<const std::filesystem::path> photos, const PhotoOptions& options,
                  const PhotoSink& sink);

}  // namespace l1face
