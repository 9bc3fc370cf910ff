// Finds the people in one photo or video, and picks the faces of each that are worth keeping.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/gallery/gallery_file.h"
#include "engine/vision/detector.h"
#include "engine/vision/embedder.h"

namespace l1face {

struct FaceSample {
  Embedding vector;
  std::optional<StoredCrop> crop;
  double time = 0;    ///< Seconds into a video.
  float quality = 0;  ///< Only for ranking one person's samples.
  std::string flaw;   ///< Why it is unfit to enrol. Empty if it is fit.
};

/// Someone who is seen in a file.
struct Candidate {
  std::vector<FaceSample> samples;  ///< The best first. One from a photo, and a few from a video.
  float prominence = 0;             ///< Grows with the face's size, its nearness to the centre and its time in view.

  /// The cosine to the nearest sample.
  float similarity_to(std::span<const float> vector) const;
};

/// One thread uses a FaceSampler.
class FaceSampler {
 public:
  /// Gets the share of a video that has been read, from 0 to 1. Throwing stops the work.
  using Progress = std::function<void(double)>;

  /// `models` must outlive the sampler.
  FaceSampler(const FaceModels& models, bool keep_crops);

  /// Throws if `file` is no photo or video, or is damaged.
  std::vector<Candidate> sample(const std::filesystem::path& file, const Progress& progress);
  std::vector<Candidate> sample(const ImageView& image, double time = 0);

 private:
  std::vector<Candidate> sample_video(const std::filesystem::path& file, const Progress& progress);

  Detector detector_;
  Embedder embedder_;
  float pair_threshold_;
  bool keep_crops_;
};

}  // namespace l1face
