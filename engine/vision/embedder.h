// Turns a face into a unit vector. An Embedder holds scratch memory, so each thread needs its own.
#pragma once

#include <l1face/geometry.h>
#include <l1face/image.h>

#include <memory>
#include <span>
#include <vector>

#include "engine/vision/face_models.h"

namespace l1face {
namespace nn {
class Session;
}

using Embedding = std::vector<float>;

/// The cosine of two unit vectors.
float similarity(std::span<const float> a, std::span<const float> b);

struct FaceToEmbed {
  Landmarks landmarks{};
  bool mirrored = false;  ///< The mirror image is a second view, with errors of its own.
};

class Embedder {
 public:
  /// `models` must outlive the embedder.
  explicit Embedder(const FaceModels& models);
  ~Embedder();

  /// Aligns the face that has these landmarks and embeds it.
  Embedding embed(const ImageView& image, const Landmarks& landmarks);
  /// The same for several faces of one picture, which share the reading of a large last layer.
  std::vector<Embedding> embed_all(const ImageView& image, std::span<const FaceToEmbed> faces);

 private:
  const FaceModels& models_;
  std::unique_ptr<nn::Session> session_;
};

}  // namespace l1face
