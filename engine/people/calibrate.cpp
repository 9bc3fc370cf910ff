#include "engine/people/calibrate.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "engine/core/aligned.h"
#include "engine/identity/likeness.h"
#include "engine/match/principal_axes.h"
#include "simd/dispatch.h"

namespace l1face {
namespace {

/// More take out what tells adults apart, and fewer leave children alike.
constexpr size_t kAxes = 4;
/// So few pairs are expected beyond a cosine that those which are there must be wrong labels.
constexpr float kUnexpectedShare = 0.01F;

/// To what a file needs.
std::vector<float> rounded(const auto& values, size_t dim) {
  std::vector<float> short_values(dim);
  for (size_t i = 0; i < dim; ++i) short_values[i] = std::round(static_cast<float>(values[i]) * 1e4F) / 1e4F;
  return short_values;
}

}  // namespace

size_t CosineHistogram::bin_of(float cosine) {
  return static_cast<size_t>(std::lround((std::clamp(cosine, -1.0F, 1.0F) + 1) * kBinsPerUnit));
}

void CosineHistogram::add(float cosine, double weight) {
  weights_[bin_of(cosine)] += weight;
  total_ += weight;
}

double CosineHistogram::share_from(float cosine) const {
  const auto above = std::span(weights_).subspan(bin_of(cosine));
  return std::min(std::reduce(above.begin(), above.end()) / total_, 1.0);
}

float CosineHistogram::cosine_of_top(double share) const {
  size_t bin = weights_.size();
  for (double above = 0; bin > 0 && above + weights_[bin - 1] <= share * total_;) above += weights_[--bin];
  return static_cast<float>(static_cast<double>(bin) / kBinsPerUnit - 1);
}

PairScores score_pairs(std::span<const LabelledFace> faces, const ProgressSink& progress) {
  std::map<size_t, double> faces_of;
  for (const LabelledFace& face : faces) ++faces_of[face.person];
  std::vector<double> counts;
  for (const LabelledFace& face : faces) counts.push_back(faces_of[face.person]);

  PairScores scores{.people = faces_of.size(), .faces = faces.size()};
  for (size_t i = 0; i < faces.size(); ++i) {
    if (progress) progress(std::pow(static_cast<double>(i) / static_cast<double>(faces.size()), 2));
    for (size_t j = 0; j < i; ++j) {
      const float cosine = dot(faces[i].vector, faces[j].vector);
      if (faces[i].person == faces[j].person) {
        scores.same_person.add(cosine, 1 / (counts[i] * (counts[i] - 1)));
        continue;
      }
      scores.strangers.add(cosine, 1 / (counts[i] * counts[j]));
      if (cosine > scores.closest_strangers.cosine) scores.closest_strangers = {j, i, cosine};
    }
  }
  return scores;
}

size_t measurable_cosines(size_t people) {
  constexpr double kMinPairsBeyond = 4.9;  // Just under what kMinPeopleToCalibrate leave beyond 1 in 1,000.
  const double pairs = static_cast<double>(people * (people - 1)) / 2;
  size_t count = 0;
  while (pairs >= kMinPairsBeyond * std::pow(10, Calibration::kFirstDecade + count)) ++count;
  return count;
}

Calibration calibrate(const PairScores& scores) {
  if (scores.people < kMinPeopleToCalibrate) {
    throw Error(Errc::invalid_argument, fmt::format("calibrating needs faces of at least {} people, and there are {}",
                                                    kMinPeopleToCalibrate, scores.people));
  }
  const size_t pairs = scores.people * (scores.people - 1) / 2;
  Calibration calibration{.origin = "measured"};
  double mislabelled = 0;
  for (size_t i = 0; i < measurable_cosines(scores.people); ++i) {
    const int decade = Calibration::kFirstDecade + static_cast<int>(i);
    // A few people under two names would fill the far tail. They lie where the near tail says that no pair should.
    if (calibration.cosines.size() == Calibration::kMinCosines) {
      mislabelled = scores.strangers.share_from(Thresholds(calibration, 0).for_templates(pairs, kUnexpectedShare));
    }
    const float cosine = scores.strangers.cosine_of_top(mislabelled + std::pow(10, -decade));
    if (cosine >= 0.999F || cosine <= (calibration.cosines.empty() ? 0 : calibration.cosines.back())) {
      throw Error(Errc::invalid_argument,
                  "different people's faces cannot be told apart; check that no photo lies under two names");
    }
    calibration.cosines.push_back(cosine);
  }
  extend_tail(calibration, scores.strangers.cosine_of_top(0.5));
  return calibration;
}

Whitening fit_whitening(std::span<const LabelledFace> faces, const ProgressSink& progress) {
  std::map<size_t, std::vector<const Embedding*>> people;
  for (const LabelledFace& face : faces) people[face.person].push_back(&face.vector);
  const size_t dim = faces.front().vector.size(), width = round_up(dim, simd::kDimStep);
  std::vector<float> means, centre(width);
  for (const auto& [person, vectors] : people) {
    means.resize(means.size() + width);
    const std::span mean = std::span(means).last(width);
    for (size_t i = 0; i < dim; ++i) {
      for (const Embedding* vector : vectors) mean[i] += (*vector)[i] / static_cast<float>(vectors.size());
      centre[i] += mean[i] / static_cast<float>(people.size());
    }
  }
  Whitening whitening{rounded(centre, dim)};
  const std::vector<match::Axis> axes = match::principal_axes(simd::active_kernels().match, means, centre);
  for (const match::Axis& axis : std::span(axes).first(kAxes)) whitening.axes.push_back(rounded(axis.direction, dim));

  std::vector whitened(faces.begin(), faces.end());
  for (LabelledFace& face : whitened) whiten(whitening, face.vector);
  whitening.stranger_cosine = score_pairs(whitened, progress).strangers.cosine_of_top(0.01);
  return whitening;
}

}  // namespace l1face
