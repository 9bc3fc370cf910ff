// Detects and embeds faces in still pictures, for any number of threads at once. It keeps the scratch memory of as
// many as have used it together.
#pragma once

#include "engine/core/idle_pool.h"
#include "engine/vision/embedder.h"
#include "engine/vision/photo_search.h"

namespace l1face {

class Stills {
 public:
  /// `models` must outlive it.
  explicit Stills(const FaceModels& models) : models_(models) {}

  const FaceModels& models() const { return models_; }

  std::vector<Face> detect(const ImageView& image, float min_score = kFaceScore) {
    return detectors_.with([&](Detector& detector) { return search_photo(detector, image, min_score); }, models_);
  }

  Landmarks landmarks_in(const ImageView& image, const Box& box) {
    return detectors_.with([&](Detector& detector) { return l1face::landmarks_in(detector, image, box); }, models_);
  }

  std::vector<EmbeddedFace> embed(std::span<const FaceToEmbed> faces) {
    return embedders_.with([&](Embedder& embedder) { return embedder.embed_all(faces); }, models_);
  }

  Embedding embed(const ImageView& image, const Landmarks& landmarks) {
    return std::move(embed(std::array{FaceToEmbed{image, landmarks}}).front().vector);
  }

 private:
  const FaceModels& models_;
  IdlePool<Detector> detectors_;
  IdlePool<Embedder> embedders_;
};

}  // namespace l1face
