#include "engine/match/byte_codes.h"

#include <l1face/index.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace l1face::match {
namespace {

using simd::kHeads;

static_assert(Index::kMaxDim <= simd::kMaxDim);
constexpr size_t kTrailerRows = sizeof(simd::BlockTrailer) / simd::kBlockFaces / sizeof(uint32_t);
/// What one step of a tail's byte is worth. No offset is longer than 2.
constexpr float kTailUnit = 2.0F / 255;
/// Cover the float rounding in the bound's own terms, each of which is at most 4, and in a turn onto other axes.
constexpr float kByteMargin = 2e-5F;
constexpr float kTurnedMargin = 2e-4F;
/// A head pays if strangers' bounds usually stay this many standard deviations below the score to beat.
constexpr float kHeadDeviations = 2.8F;

/// The upper 16 bits of a float that is at least `value`.
uint32_t upper_half_at_least(float value) { return (std::bit_cast<uint32_t>(value) + (value > 0 ? 0xFFFF : 0)) >> 16; }

}  // namespace

size_t ByteCodes::Query::head_for(float floor) const {
  return std::ranges::find_if(least_floors, [&](float least) { return floor >= least; }) - least_floors.begin();
}

ByteCodes::ByteCodes(const Basis& basis) : basis_(basis), blocks_(basis.width() / 4 + kTrailerRows) {
  if (!basis.is_principal()) return;
  for (size_t head = 0; head < kHeads; ++head) {
    const std::span tail = basis.variances().subspan(head_values(head));
    usual_tails_[head] = std::sqrt(std::reduce(tail.begin(), tail.end()));
  }
}

ByteCodes::ByteCodes(const ByteCodes& all, std::span<const uint32_t> faces) : ByteCodes(all.basis_) {
  blocks_.reserve(faces.size());
  constexpr size_t kAhead = 3;
  for (size_t i = 0; i < faces.size(); ++i) {
    if (i + kAhead < faces.size()) all.blocks_.fetch(faces[i + kAhead]);
    blocks_.copy(i, all.blocks_, faces[i]);
  }
  longest_values_ = all.longest_values_;
  longest_error_ = all.longest_error_;
}

// From a half of the values, in eighths.
size_t ByteCodes::head_values(size_t head) const {
  return round_up(basis_.width() * (kHeads + head) / (2 * kHeads), simd::kDimStep);
}

float ByteCodes::tail_length(const float* offset, size_t head) const {
  const float* tail = offset + head_values(head);
  return std::sqrt(basis_.kernels().dot(tail, tail, basis_.width() - head_values(head)));
}

void ByteCodes::encode(size_t face, float bias, const float* offset) noexcept {
  std::array<uint32_t, Index::kMaxDim / 4 + kTrailerRows> rows;
  const size_t value_rows = basis_.width() / 4;
  const simd::Rounding rounding =
      basis_.kernels().round(offset, basis_.width(), simd::kWordLimits, reinterpret_cast<int8_t*>(rows.data()));
  longest_values_ = std::max(longest_values_, rounding.values_length);
  longest_error_ = std::max(longest_error_, rounding.error_length);
  for (uint32_t& four : std::span(rows).first(value_rows)) four ^= 0x80808080;  // Adds 128 to each.
  std::array<uint8_t, kHeads> tails{};
  if (basis_.is_principal()) {
    for (size_t head = 0; head < kHeads; ++head) tails[head] = byte_at_least(tail_length(offset, head) / kTailUnit);
  }
  rows[value_rows] = std::bit_cast<uint32_t>(rounding.scale) | upper_half_at_least(bias);
  rows[value_rows + 1] = std::bit_cast<uint32_t>(tails);
  blocks_.set(face, rows.data());
}

ByteCodes::Query ByteCodes::prepare(const float* unit, const float* offset, int8_t* values, uint16_t* half_sums) const {
  const simd::MatchKernels& kernels = basis_.kernels();
  const simd::Rounding rounding = kernels.round(offset, basis_.width(), kernels.query_limits, values);
  const float slack = rounding.error_length * longest_values_ + rounding.length / rounding.scale * longest_error_;
  Query query{{values, half_sums, static_cast<int32_t>(slack * 1.001F) + 1, rounding.scale},
              basis_.along_centre(unit) + (basis_.is_principal() ? kTurnedMargin : kByteMargin)};

  std::array<int, 2> sums{};
  for (size_t place = 0;; place += simd::kDimStep) {
    for (const int sum : sums) *half_sums++ = static_cast<uint16_t>(sum);
    if (place == basis_.width()) break;
    for (size_t i = 0; i < simd::kDimStep; ++i) sums[i / 2 % 2] += values[place + i];
  }

  query.least_floors.fill(INFINITY);
  if (!basis_.is_principal()) return query;
  const UsualScores usual = basis_.usual_scores(unit, offset);
  for (size_t head = 0; head < kHeads; ++head) {
    const float tail = tail_length(offset, head);
    query.tail_scales[head] = tail * kTailUnit;
    query.least_floors[head] = usual.mean + kHeadDeviations * usual.spread + tail * usual_tails_[head];
  }
  return query;
}

}  // namespace l1face::match
