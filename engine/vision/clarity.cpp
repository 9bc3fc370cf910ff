#include "engine/vision/clarity.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "engine/vision/sketches.h"
#include "simd/dispatch.h"

namespace l1face {
namespace {

/// Goes up when the sketches change, or how they are embedded.
constexpr int kSketchesVersion = 2;
constexpr std::array kSketchKinds{Sketch::blotches, Sketch::blurred_face, Sketch::inverted_face, Sketch::sharp_face};
/// More find each direction better, and make the first run wait.
constexpr size_t kSketchesAKind = 6;

/// Lengths count only if sharp sketches come out this many times as long as blotches. Real faces reach the second.
constexpr float kTellingLengthRatio = 1.3F;
constexpr float kFaceLengthRatio = 1.75F;
// What takes all of a face's clarity. Less keeps more things out of the groups, and more faces too.
/// Nearness to junk, in shares of the way from a clear face's to 1.
constexpr float kBlindingNearness = 0.32F;
/// Shortness, in shares of the way from a clear face's length to junk's. The first part of that is harmless.
constexpr float kHarmlessShortness = 0.6F;
constexpr float kBlindingShortness = 1.6F;
/// A covered face can still be named, but needs a higher score, since it resembles others that are covered.
constexpr float kCoveredClarity = 0.4F;
/// Clear faces stay below this share of the way from the pair threshold to 1, which is on its far side.
constexpr float kFaceNearness = -0.12F;

std::filesystem::path sketches_file(const FaceModels& models, const std::filesystem::path& cache) {
  const EmbedderSpec& spec = models.pack().embedder;
  if (cache.empty() || spec.file.sha256.empty()) return {};
  std::string feeding =
      fmt::format("{} {} {}", spec.size, static_cast<int>(spec.channels), name_of(models.embedder_precision()));
  for (int c = 0; c < 3; ++c) feeding += fmt::format(" {} {}", spec.mean[c], spec.std[c]);
  for (const Point& point : spec.landmarks) feeding += fmt::format(" {} {}", point.x, point.y);
  return cache / fmt::format("{}.{}.{:x}.v{}.sketches", spec.file.sha256, simd::active_kernels().name,
                             std::hash<std::string>()(feeding), kSketchesVersion);
}

/// Kind by kind. A file that is torn or cannot be written only repeats the work.
std::vector<EmbeddedFace> embedded_sketches(const FaceModels& models, const std::filesystem::path& file) {
  std::vector<EmbeddedFace> faces(kSketchKinds.size() * kSketchesAKind, {Embedding(models.dim())});
  const auto bytes = static_cast<std::streamsize>(models.dim() * sizeof(float));
  std::ifstream kept(file, std::ios::binary);
  const auto read = [&](EmbeddedFace& face) {
    kept.read(reinterpret_cast<char*>(&face.length), sizeof face.length);
    kept.read(reinterpret_cast<char*>(face.vector.data()), bytes);
    return kept && face.length > 0 && std::abs(length_of(face.vector) - 1) < 1e-3;
  };
  if (std::ranges::all_of(faces, read)) return faces;

  Embedder embedder(models);
  std::error_code ignored;
  std::filesystem::create_directories(file.parent_path(), ignored);
  std::ofstream keep(file, std::ios::binary);
  for (size_t i = 0; i < faces.size(); ++i) {
    const Image sketch = draw_sketch(kSketchKinds[i / kSketchesAKind], static_cast<int>(i % kSketchesAKind));
    faces[i] = embedder.embed_all(std::array{FaceToEmbed{sketch.view(), kSketchLandmarks}}).front();
    keep.write(reinterpret_cast<const char*>(&faces[i].length), sizeof faces[i].length);
    keep.write(reinterpret_cast<const char*>(faces[i].vector.data()), bytes);
  }
  return faces;
}

EmbeddedFace mean_of(std::span<const EmbeddedFace> faces) {
  EmbeddedFace sum{Embedding(faces.front().vector.size())};
  for (const EmbeddedFace& face : faces) {
    std::ranges::transform(sum.vector, face.vector, sum.vector.begin(), std::plus());
    sum.length += face.length;
  }
  return {unit_vector(sum.vector), sum.length / static_cast<float>(faces.size())};
}

}  // namespace

ClarityGauge::ClarityGauge(const FaceModels& models, const std::filesystem::path& cache) {
  const std::vector<EmbeddedFace> sketches = embedded_sketches(models, sketches_file(models, cache));
  const auto of_kind = [&](Sketch kind) {
    return std::span(sketches).subspan(static_cast<size_t>(kind) * kSketchesAKind, kSketchesAKind);
  };
  for (const Sketch kind : {Sketch::blotches, Sketch::blurred_face, Sketch::inverted_face})
    junk_.push_back(mean_of(of_kind(kind)).vector);

  junk_length_ = mean_of(of_kind(Sketch::blotches)).length;
  const float sharp_length = mean_of(of_kind(Sketch::sharp_face)).length;
  if (sharp_length > kTellingLengthRatio * junk_length_)
    face_length_ = std::min(sharp_length, kFaceLengthRatio * junk_length_);

  // An embedder that takes even a sharp sketch for blotches is not believed about real faces that are as near.
  const float pair = models.pack().pair_threshold;
  face_nearness_ =
      std::max(pair + kFaceNearness * (1 - pair), dot(junk_.front(), mean_of(of_kind(Sketch::sharp_face)).vector));
}

float ClarityGauge::nearness_to_junk(std::span<const float> unit) const {
  float nearest = -1;
  for (const Embedding& direction : junk_) nearest = std::max(nearest, dot(direction, unit));
  return nearest;
}

float ClarityGauge::of(std::span<const float> unit) const {
  const float nearness = (nearness_to_junk(unit) - face_nearness_) / std::max(1 - face_nearness_, 1e-3F);
  return std::clamp(1 - nearness / kBlindingNearness, 0.0F, 1.0F);
}

float ClarityGauge::of(const EmbeddedFace& face, const FaceLook& pixels) const {
  const float shortness = face_length_ > 0 ? (face_length_ - face.length) / (face_length_ - junk_length_) : 0;
  const float loss = std::max(shortness - kHarmlessShortness, 0.0F) / (kBlindingShortness - kHarmlessShortness);
  const float by_pixels = std::lerp(kComparableClarity, 1.0F, std::min(pixels.quality.detail() / kAmpleDetail, 1.0F));
  return std::clamp(of(face.vector) - loss, 0.0F,
                    std::min(by_pixels, pixels.covering == Covering::none ? 1 : kCoveredClarity));
}

}  // namespace l1face
