// Turns a face into a unit vector. An Embedder holds scratch memory, so each thread needs its own.
#pragma once

#include <l1face/geometry.h>
#include <l1face/image.h>

#include <memory>
#include <span>
#include <vector>

#include "engine/core/vectors.h"
#include "engine/vision/face_models.h"

namespace l1face {
namespace nn {
class Session;
}

using Embedding = std::vector<float>;

struct EmbeddedFace {
  Embedding vector;
  float length =
      0;  ///< Of the network's output. Most networks give a shorter one for a face that they cannot make out.
};

struct FaceToEmbed {
  ImageView image;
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
  /// The same for several faces, which share the reading of a large last layer.
  std::vector<EmbeddedFace> embed_all(std::span<const FaceToEmbed> faces);

 private:
  const FaceModels& models_;
  std::unique_ptr<nn::Session> session_;
};

}  // namespace l1face
