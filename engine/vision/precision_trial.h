// Finds out, on real faces, whether an embedder that nobody has measured may run in int8.
#pragma once

#include <optional>

#include "engine/vision/embedder.h"

namespace l1face {

class PrecisionTrial {
 public:
  static constexpr int kFaces = 20;

  /// `exact` runs in fp32 on our executor, and must outlive the trial.
  explicit PrecisionTrial(const FaceModels& exact);

  void add(const ImageView& image, const Landmarks& landmarks);
  /// Empty until there have been kFaces faces.
  std::optional<Precision> verdict() const;

 private:
  FaceModels rounded_models_;
  Embedder exact_;
  Embedder rounded_;
  int faces_ = 0;
  float total_drift_ = 0;
  float worst_drift_ = 0;
};

}  // namespace l1face
