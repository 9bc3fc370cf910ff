#include "engine/match/axis_codes.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace l1face::match {
namespace {

using simd::kAxisStep;
using simd::kBlockFaces;

/// The step, in standard deviations, at which 16 levels lose least of a normal variable, and the share that they lose.
constexpr float kStepInDeviations = 0.335F;
constexpr float kRoundingLoss = 0.107F;
/// The bound is tightest where both of its roots weigh head and tail alike.
constexpr float kTailWeight = kRoundingLoss;
constexpr float kMiddleLevel = 7.5F;
/// Keeps an axis along which nothing varies from dividing by zero.
constexpr float kSmallestStep = 1e-6F;
/// A loss is its byte squared, times this: small ones keep their precision, and the longest, 2 + 0.34, still fits.
constexpr float kLossUnit = 2.5F / (255 * 255);
/// Covers float rounding, most of it from sums of up to 512 terms along the axes.
constexpr float kFloatMargin = 2e-4F;

uint8_t byte_at_least(float value) { return static_cast<uint8_t>(std::clamp(value + 1, 0.0F, 255.0F)); }

/// For the vectoriser, which may not reorder a plain sum.
template <class Term>
float sum_over(size_t first, size_t count, Term term) {
  std::array<float, kAxisStep> sums{};
  for (size_t i = first; i < first + count; i += kAxisStep) {
    for (size_t lane = 0; lane < kAxisStep; ++lane) sums[lane] += term(i + lane);
  }
  return std::reduce(sums.begin(), sums.end());
}

/// [slices - 1]: the squared length of what lies beyond that many slices.
std::array<float, kSlices> tail_squares(const float* along_axes, size_t slice_axes) {
  std::array<float, kSlices> tails{};
  for (size_t slice = kSlices - 1; slice > 0; --slice) {
    tails[slice - 1] = tails[slice] + sum_over(slice * slice_axes, slice_axes,
                                               [&](size_t i) { return along_axes[i] * along_axes[i]; });
  }
  return tails;
}

}  // namespace

size_t AxisCodes::memory_bytes() const { return biases_.size() + kSlices * (codes_[0].size() + losses_[0].size()); }

void AxisCodes::reserve(size_t faces) {
  const size_t places = round_up(faces, kBlockFaces);
  biases_.reserve(places);
  for (PagedBuffer& codes : codes_) codes.reserve(places * slice_axes() / 2);
  for (PagedBuffer& losses : losses_) losses.reserve(places);
}

void AxisCodes::refit(const float* centre) noexcept {
  usual_losses_ = {};
  for (size_t a = 0; a < kSlices * slice_axes(); ++a) {
    const float variance = basis_.variances()[a];
    steps_[a] = std::max(kStepInDeviations * std::sqrt(variance), kSmallestStep);
    for (size_t slice = 0; slice < kSlices; ++slice) {
      usual_losses_[slice] += variance * (a / slice_axes() <= slice ? kRoundingLoss * kRoundingLoss : kTailWeight);
    }
  }
  for (float& loss : usual_losses_) loss = std::sqrt(loss);
  centre_ = centre;
  // c.r = c.x - |c|^2 is at most |c| - |c|^2, and 0 on average, so few faces are as far below that.
  const float square = kernels_.dot(centre, centre, width_);
  const float highest_bias = std::sqrt(square) - square + kFloatMargin;
  lowest_bias_ = -highest_bias;
  bias_step_ = 2 * highest_bias / 255;
  longest_offset_ = 0;
}

void AxisCodes::encode(size_t face, const float* vector, const float* along_axes) noexcept {
  const size_t count = slice_axes();
  std::array<uint8_t, kMaxAxes> levels;
  std::array<float, kMaxAxes> errors;
  for (size_t i = 0, end = kSlices * count; i < end; ++i) {
    const int level = std::clamp(static_cast<int>(along_axes[i] / steps_[i] + 8), 0, 15);
    levels[i] = static_cast<uint8_t>(level);
    errors[i] = along_axes[i] - (static_cast<float>(level) - kMiddleLevel) * steps_[i];
  }
  const std::array<float, kSlices> tails = tail_squares(along_axes, count);
  float error_square = 0;
  for (size_t slice = 0; slice < kSlices; ++slice) {
    uint8_t* lane = codes_[slice].data() + face / kBlockFaces * kBlockFaces * count / 2 + face % kBlockFaces * 4;
    for (size_t i = slice * count; i < (slice + 1) * count; i += kAxisStep, lane += 4 * kBlockFaces) {
      for (size_t byte = 0; byte < 4; ++byte) lane[byte] = levels[i + byte] | levels[i + 4 + byte] << 4;
    }
    error_square += sum_over(slice * count, count, [&](size_t i) { return errors[i] * errors[i]; });
    const float loss = std::sqrt(error_square + kTailWeight * tails[slice]);
    losses_[slice].data()[face] = byte_at_least(std::sqrt(loss / kLossUnit));
  }
  const auto dot = kernels_.dot;
  const float bias = dot(vector, centre_, width_) - dot(centre_, centre_, width_);
  biases_.data()[face] = byte_at_least((bias - lowest_bias_) / bias_step_);
  longest_offset_ = std::max(longest_offset_, std::sqrt(dot(along_axes, along_axes, kSlices * count)));
}

AxisCodes::Query AxisCodes::prepare(const float* unit) const {
  Query query;
  alignas(kCacheLine) std::array<float, kMaxAxes> along_axes;
  basis_.project(unit, 1, basis_.variances().size(), along_axes.data());
  const size_t count = slice_axes();
  const std::array<float, kSlices> tails = tail_squares(along_axes.data(), count);
  const auto variance_along = [&](size_t i) {
    const float spread = (along_axes[i] - basis_.origin()[i]) * steps_[i] / kStepInDeviations;
    return spread * spread;
  };
  query.mean_score = kernels_.dot(unit, centre_, width_);
  query.score_spread = std::sqrt(sum_over(0, kSlices * count, variance_along));
  float offset = query.mean_score + lowest_bias_ + kFloatMargin;
  float kept_square = 0;
  float lost_square = 0;
  for (size_t slice = 0; slice < kSlices; ++slice) {
    const size_t first = slice * count;
    float largest = simd::kSmallestRange;
    for (size_t i = first; i < first + count; ++i) largest = std::max(largest, std::abs(along_axes[i] * steps_[i]));
    const float scale = query.scales[slice] = largest / 127;
    for (size_t i = first; i < first + count; ++i) {
      const float value = std::nearbyint(along_axes[i] * steps_[i] / scale);
      const float kept = value * scale / steps_[i];
      query.values[i] = static_cast<int8_t>(value);
      offset -= kMiddleLevel * value * scale;
      kept_square += kept * kept;
      lost_square += (along_axes[i] - kept) * (along_axes[i] - kept);
    }
    const float rounding_slack = std::sqrt(lost_square) * longest_offset_;
    const float loss_factor = std::sqrt(kept_square + tails[slice] / kTailWeight);
    query.offsets[slice] = offset + rounding_slack;
    query.loss_scales[slice] = loss_factor * kLossUnit;
    query.usual_slacks[slice] = rounding_slack + loss_factor * usual_losses_[slice];
  }
  return query;
}

void AxisCodes::bound(const Query& query, size_t slices, size_t first_face, std::span<float> bounds) const {
  std::array<const uint8_t*, kSlices> codes;
  for (size_t slice = 0; slice < slices; ++slice) codes[slice] = codes_[slice].data() + first_face * slice_axes() / 2;
  kernels_.bound_axis_codes({.slices = codes.data(),
                             .slice_count = slices,
                             .slice_axes = slice_axes(),
                             .faces = bounds.size(),
                             .biases = biases_.data() + first_face,
                             .losses = losses_[slices - 1].data() + first_face,
                             .values = query.values.data(),
                             .scales = query.scales.data(),
                             .bias_scale = bias_step_,
                             .loss_scale = query.loss_scales[slices - 1],
                             .offset = query.offsets[slices - 1],
                             .bounds = bounds.data()});
}

float AxisCodes::loss_term(const Query& query, size_t slices, size_t face) const {
  const float loss = losses_[slices - 1].data()[face];
  return query.loss_scales[slices - 1] * loss * loss;
}

}  // namespace l1face::match
