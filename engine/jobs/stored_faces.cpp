#include "engine/jobs/stored_faces.h"

#include "engine/io/photo.h"
#include "models/sha256.h"

namespace l1face {

EmbedderId embedder_of(const FaceModels& models) {
  return {models.pack().name, models.pack().embedder.file.sha256, models.dim()};
}

StoredCrop stored_crop(const FaceCrop& crop, int jpeg_quality) {
  return {encode_jpeg(crop.image.view(), jpeg_quality), crop.landmarks};
}

std::string source_of(std::span<const float> vector) {
  return sha256_of_bytes({reinterpret_cast<const char*>(vector.data()), vector.size_bytes()});
}

}  // namespace l1face
