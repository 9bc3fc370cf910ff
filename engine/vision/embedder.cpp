#include "engine/vision/embedder.h"

#include "engine/core/files.h"
#include "engine/nn/session.h"
#include "engine/vision/warp.h"

namespace l1face {
namespace {

std::vector<float> run_fallback(const FaceModels& models, nn::PictureSource& face) {
  const int size = models.pack().embedder.size;
  const size_t row = 3 * static_cast<size_t>(size);
  std::vector<float> pixels(row * size + 1);
  for (int y = 0; y < size; ++y) face.read(y, {0, size}, &pixels[y * row]);
  pixels.pop_back();
  return models.fallback()->run(pixels, size);
}

}  // namespace

Embedder::Embedder(const FaceModels& models) : models_(models) {
  if (models.embedder() != nullptr) session_ = std::make_unique<nn::Session>(*models.embedder());
}

Embedder::~Embedder() = default;

Embedding Embedder::embed(const ImageView& image, const Landmarks& landmarks) {
  return std::move(embed_all(std::array{FaceToEmbed{image, landmarks}}).front().vector);
}

std::vector<EmbeddedFace> Embedder::embed_all(std::span<const FaceToEmbed> faces) {
  const EmbedderSpec& spec = models_.pack().embedder;
  std::vector<WarpedPicture> pictures;
  std::vector<nn::PictureSource*> sources;
  pictures.reserve(faces.size());
  sources.reserve(faces.size());
  for (const FaceToEmbed& face : faces) {
    sources.push_back(&pictures.emplace_back(face.image, Similarity::fit(face.landmarks, spec.landmarks), spec.channels,
                                             spec.mean, spec.std));
    if (face.mirrored) pictures.back().mirror_about((spec.landmarks[0].x + spec.landmarks[1].x) / 2);
  }
  const size_t dim = models_.dim();
  std::vector<float> values(faces.size() * dim);
  if (session_) session_->run_each(sources, values);

  std::vector<EmbeddedFace> embeddings(faces.size());
  for (size_t i = 0; i < faces.size(); ++i) {
    auto& [embedding, length] = embeddings[i];
    embedding = session_ ? Embedding(&values[i * dim], &values[i * dim] + dim) : run_fallback(models_, pictures[i]);
    length = static_cast<float>(length_of(embedding));
    if (!std::isnormal(length)) throw Error(Errc::bad_format, spec.file.path, "the model gave no usable vector");
    for (float& value : embedding) value /= length;
  }
  return embeddings;
}

}  // namespace l1face
