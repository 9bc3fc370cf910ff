#include "engine/vision/embedder.h"

#include <numeric>

#include "engine/core/files.h"
#include "engine/nn/session.h"
#include "engine/vision/warp.h"

namespace l1face {

float similarity(std::span<const float> a, std::span<const float> b) {
  return static_cast<float>(std::inner_product(a.begin(), a.end(), b.begin(), 0.0));
}

Embedder::Embedder(const FaceModels& models) : models_(models) {
  if (models.embedder() != nullptr) session_ = std::make_unique<nn::Session>(*models.embedder());
}

Embedder::~Embedder() = default;

Embedding Embedder::embed(const ImageView& image, const Landmarks& landmarks, bool mirrored) {
  const EmbedderSpec& spec = models_.pack().embedder;
  WarpedPicture face(image, Similarity::fit(landmarks, spec.landmarks), spec.channels, spec.mean, spec.std);
  if (mirrored) face.mirror_about((spec.landmarks[0].x + spec.landmarks[1].x) / 2);
  Embedding embedding(models_.dim());
  if (session_) {
    session_->run({spec.size, spec.size}, face);
    session_->output(0).copy_to(embedding);
  } else {
    const size_t row = 3 * static_cast<size_t>(spec.size);
    std::vector<float> pixels(row * spec.size + 1);
    for (int y = 0; y < spec.size; ++y) face.read(y, {0, spec.size}, &pixels[y * row]);
    pixels.pop_back();
    embedding = models_.fallback()->run(pixels, spec.size);
  }
  const float length = std::sqrt(similarity(embedding, embedding));
  if (!std::isnormal(length)) throw file_error(Errc::bad_format, spec.file.path, "the model gave no usable vector");
  for (float& value : embedding) value /= length;
  return embedding;
}

}  // namespace l1face
