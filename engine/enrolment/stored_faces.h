// Turns what the networks make into what galleries and scan indexes keep.
#pragma once

#include "engine/gallery/gallery_database.h"
#include "engine/vision/face_crop.h"
#include "engine/vision/face_models.h"

namespace l1face {

/// What ties a gallery or an index to these models.
EmbedderId embedder_of(const FaceModels& models);

StoredCrop stored_crop(const FaceCrop& crop, int jpeg_quality = 95);

/// Scales `vector` to unit length. One that has it keeps every bit, so that one gallery's can be handed to another.
Template template_from(std::span<const float> vector);

/// The source of a template that comes from no file: the hash of its own values, or of its picture's.
std::string source_of(std::span<const float> vector);
std::string source_of(const ImageView& picture);

}  // namespace l1face
