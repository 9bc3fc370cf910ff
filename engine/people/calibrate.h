// Measures how well an embedder tells people apart, on photos whose people are known.
//
//   const PairScores scores = score_pairs(faces);
//   const Thresholds thresholds(calibrate(scores), pack.pair_threshold);
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "engine/vision/embedder.h"
#include "models/pack.h"

namespace l1face {

struct LabelledFace {
  size_t person = 0;
  Embedding vector;  ///< Of unit length.
};

/// Weighted cosines, in fixed memory and to within 0.0001.
class CosineHistogram {
 public:
  void add(float cosine, double weight);
  bool empty() const { return total_ == 0; }
  /// The share of the weight at or above `cosine`. Requires: not empty.
  double share_from(float cosine) const;
  /// The lowest cosine from which there is at most this share of the weight.
  float cosine_of_top(double share) const;

 private:
  static constexpr int kBinsPerUnit = 10'000;
  static size_t bin_of(float cosine);

  std::vector<double> weights_ = std::vector<double>(2 * kBinsPerUnit + 1);
  double total_ = 0;
};

struct FacePair {
  size_t first = 0;  ///< Both are indices of faces.
  size_t second = 0;
  float cosine = -1;
};

/// All pairs of faces. Every person weighs the same, however many photos they have.
struct PairScores {
  size_t people = 0;
  size_t faces = 0;
  CosineHistogram strangers;
  CosineHistogram same_person;  ///< Empty if nobody has two faces.
  FacePair closest_strangers;   ///< The first place to look for a wrong label.
};

/// `progress` gets the share that is done, from 0 to 1. Throwing stops the work.
PairScores score_pairs(std::span<const LabelledFace> faces, const ProgressSink& progress = {});

/// With fewer, too few pairs lie beyond 1 in 1,000 to place it.
inline constexpr size_t kMinPeopleToCalibrate = 100;

/// How many of a calibration's cosines so many people suffice to measure.
size_t measurable_cosines(size_t people);

/// Measures those, and extends a short tail. Throws if the people are too few, or cannot be told apart.
Calibration calibrate(const PairScores& scores);

/// Every person weighs the same. Requires at least two.
Whitening fit_whitening(std::span<const LabelledFace> faces, const ProgressSink& progress = {});

}  // namespace l1face
