#include "engine/enrolment/stored_faces.h"

#include "engine/core/sha256.h"
#include "engine/core/vectors.h"
#include "engine/jpeg/encoder.h"

namespace l1face {

EmbedderId embedder_of(const FaceModels& models) { return {models.pack().name, models.embedder_hash(), models.dim()}; }

StoredCrop stored_crop(const FaceCrop& crop, int jpeg_quality) {
  return {encode_bgr_as_jpeg(crop.image.view(), jpeg_quality, Chroma::halved), crop.landmarks};
}

Template template_from(std::span<const float> vector) {
  constexpr double kRoundingError = 1e-5;
  const bool is_unit = std::abs(length_of(vector) - 1) <= kRoundingError;
  Template face{is_unit ? std::vector(vector.begin(), vector.end()) : unit_vector(vector)};
  face.source = source_of(face.vector);
  return face;
}

std::string source_of(std::span<const float> vector) {
  return sha256_of_bytes({reinterpret_cast<const char*>(vector.data()), vector.size_bytes()});
}

std::string source_of(const ImageView& picture) {
  Sha256 hash;
  for (int y = 0; y < picture.height; ++y)
    hash.update({reinterpret_cast<const char*>(picture.planes[0].row(y)), static_cast<size_t>(picture.row_bytes(0))});
  return hash.finish();
}

}  // namespace l1face
