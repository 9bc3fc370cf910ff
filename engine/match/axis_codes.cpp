#include "engine/match/axis_codes.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace l1face::match {
namespace {

using simd::kAxisStep;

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

AxisCodes::AxisCodes(const Basis& basis) : basis_(basis) {
  for (size_t slice = 0; slice < kSlices; ++slice) levels_.emplace_back(slice_axes() / kAxisStep);
  for (size_t a = 0; a < kSlices * slice_axes(); ++a) {
    const float variance = basis_.variances()[a];
    steps_[a] = std::max(kStepInDeviations * std::sqrt(variance), kSmallestStep);
    for (size_t slice = 0; slice < kSlices; ++slice) {
      usual_losses_[slice] += variance * (a / slice_axes() <= slice ? kRoundingLoss * kRoundingLoss : kTailWeight);
    }
  }
  for (float& loss : usual_losses_) loss = std::sqrt(loss);
  // c.r = c.x - |c|^2 is at most |c| - |c|^2, and 0 on average, so few faces are as far below that.
  const float square = basis.centre_square();
  const float highest_bias = std::sqrt(square) - square + kFloatMargin;
  lowest_bias_ = -highest_bias;
  bias_step_ = 2 * highest_bias / 255;
}

void AxisCodes::encode(size_t face, float bias, const float* along_axes) noexcept {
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
    std::array<uint8_t, kMaxAxes / kSlices / 2> rows;
    for (size_t i = 0; i < count; i += kAxisStep) {
      const uint8_t* eight = &levels[slice * count + i];
      for (size_t byte = 0; byte < 4; ++byte) rows[i / 2 + byte] = eight[byte] | eight[4 + byte] << 4;
    }
    levels_[slice].set(face, rows.data());
    error_square += sum_over(slice * count, count, [&](size_t i) { return errors[i] * errors[i]; });
    const float loss = std::sqrt(error_square + kTailWeight * tails[slice]);
    *losses_[slice].at(face) = byte_at_least(std::sqrt(loss / kLossUnit));
  }
  *biases_.at(face) = byte_at_least((bias - lowest_bias_) / bias_step_);
  longest_offset_ = std::max(longest_offset_, std::sqrt(basis_.kernels().dot(along_axes, along_axes, kSlices * count)));
}

AxisCodes::Query AxisCodes::prepare(const float* unit, const float* along_axes) const {
  Query query;
  const size_t count = slice_axes();
  const std::array<float, kSlices> tails = tail_squares(along_axes, count);
  query.usual = basis_.usual_scores(unit, along_axes);
  float offset = query.usual.mean + lowest_bias_ + kFloatMargin;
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
  for (size_t slice = 0; slice < slices; ++slice) codes[slice] = levels_[slice].block(first_face / simd::kBlockFaces);
  basis_.kernels().bound_axis_codes({.slices = codes.data(),
                                     .slice_count = slices,
                                     .slice_axes = slice_axes(),
                                     .faces = bounds.size(),
                                     .biases = biases_.at(first_face),
                                     .losses = losses_[slices - 1].at(first_face),
                                     .values = query.values.data(),
                                     .scales = query.scales.data(),
                                     .bias_scale = bias_step_,
                                     .loss_scale = query.loss_scales[slices - 1],
                                     .offset = query.offsets[slices - 1],
                                     .bounds = bounds.data()});
}

float AxisCodes::loss_term(const Query& query, size_t slices, size_t face) const {
  const float loss = *losses_[slices - 1].at(face);
  return query.loss_scales[slices - 1] * loss * loss;
}

}  // namespace l1face::match
