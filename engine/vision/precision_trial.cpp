#include "engine/vision/precision_trial.h"

#include <algorithm>

namespace l1face {
namespace {

// A drift is 1 - cosine between a face's two embeddings, as a share of 1 - the pair threshold.
constexpr float kMeanDrift = 0.01F;
constexpr float kWorstDrift = 0.03F;

}  // namespace

PrecisionTrial::PrecisionTrial(const FaceModels& exact)
    : rounded_models_(exact.pack(), {.precision = Precision::int8}), exact_(exact), rounded_(rounded_models_) {}

void PrecisionTrial::add(const ImageView& image, const Landmarks& landmarks) {
  const float cosine = dot(exact_.embed(image, landmarks), rounded_.embed(image, landmarks));
  const float drift = (1 - cosine) / (1 - rounded_models_.pack().pair_threshold);
  ++faces_;
  total_drift_ += drift;
  worst_drift_ = std::max(worst_drift_, drift);
}

std::optional<Precision> PrecisionTrial::verdict() const {
  if (faces_ < kFaces) return std::nullopt;
  const bool alike = total_drift_ <= kMeanDrift * static_cast<float>(faces_) && worst_drift_ <= kWorstDrift;
  return alike ? Precision::int8 : Precision::fp32;
}

}  // namespace l1face
