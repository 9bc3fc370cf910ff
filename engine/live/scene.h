// The whole picture of a visit's best moment, which shows nobody else.
#pragma once

#include "engine/vision/face_models.h"

namespace l1face {

/// Its boxes are in shares of the picture.
struct Scene {
  std::shared_ptr<const Image> picture;  ///< Null if only the place is to be kept.
  Box visitor;
  std::vector<Box> others{};  ///< The faces that the camera knew of. It does not look for the smallest.
  std::vector<Box> zones{};
};

Box shares_of(const Box& box, const ImageView& picture);

/// A JPEG with the zones blanked, and all that may be another face hidden. Requires a picture.
std::string developed(const Scene& scene, const FaceModels& models);

}  // namespace l1face
