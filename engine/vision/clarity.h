// How much of a person an embedding holds. What an embedder cannot make out, it puts in one region of its space, and
// mostly with a short output. Everything there matches everything else, so it must not be compared at all.
#pragma once

#include "engine/vision/embedder.h"
#include "engine/vision/quality.h"

namespace l1face {

/// Clarity runs from 0 to 1. Below this, a face is not named by its score, not grouped and not enrolled.
inline constexpr float kComparableClarity = 0.2F;

/// What two faces need beyond the usual cosine to be one person's, as a share of the way from there to 1. What one
/// alone lacks only lowers their cosine, while what both lack raises it.
inline float margin_for(float clarity, float other_clarity) {
  constexpr float kMarginForJunk = 0.7F;
  return kMarginForJunk * (1 - clarity) * (1 - other_clarity);
}

/// It finds that region from sketches, so it works with any embedder. Any number of threads may share one.
class ClarityGauge {
 public:
  /// Keeps the sketches' embeddings in `cache`, unless that is empty.
  ClarityGauge(const FaceModels& models, const std::filesystem::path& cache);

  float of(const EmbeddedFace& face, const FaceLook& pixels) const;
  /// For a vector whose length is not known.
  float of(std::span<const float> unit) const;

 private:
  float nearness_to_junk(std::span<const float> unit) const;

  std::vector<Embedding> junk_;  ///< A direction for each kind.
  float face_nearness_ = 0;      ///< No clear face is nearer to them.
  float junk_length_ = 0;
  float face_length_ = 0;  ///< 0 if lengths say nothing.
};

}  // namespace l1face
