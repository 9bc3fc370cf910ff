#include "engine/match/sign_code.h"

#include <l1face/index.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <random>

#include "engine/core/aligned.h"

namespace l1face::match {
namespace {

constexpr size_t kMinBits = 128;
/// A query's whole weight. A stranger costs half of it, which just fits a byte.
constexpr float kTotalCost = 500;
/// How many standard deviations a face's estimate may fall short by and still be scored.
constexpr float kAllowance = 1.2F;

using Scratch = std::array<float, 2 * Index::kMaxDim>;

/// One stage of the Walsh-Hadamard transform, in the form whose stages are all alike and vectorise.
void butterflies(const float* __restrict from, float* __restrict to, size_t half) {
  for (size_t i = 0; i < half; ++i) {
    to[i] = from[2 * i] + from[2 * i + 1];
    to[half + i] = from[2 * i] - from[2 * i + 1];
  }
}

}  // namespace

SignCode::SignCode(size_t dim)
    : dim_(dim),
      size_(std::bit_ceil(std::max(dim, kMinBits))),
      bytes_(std::clamp(round_up<size_t>(dim, 32) / 8, kMinBits / 8, kMaxBytes)),
      glance_bytes_(8 * bytes_ >= 2 * kMinBits ? kMinBits / 8 : 0),
      flips_(2 * size_) {
  std::mt19937 random(1);
  for (float& flip : flips_) flip = (random() & 1) != 0 ? 1 : -1;
}

void SignCode::rotate(const float* vector, const float* centre, float* values) const {
  float* spare = values + size_;
  for (size_t i = 0; i < dim_; ++i) values[i] = vector[i] - centre[i];
  std::fill(values + dim_, spare, 0.0F);
  for (size_t round = 0; round < 2; ++round) {  // Two rounds make an even number of swaps.
    for (size_t i = 0; i < size_; ++i) values[i] *= flips_[round * size_ + i];
    for (size_t span = 1; span < size_; span *= 2) {
      butterflies(values, spare, size_ / 2);
      std::swap(values, spare);
    }
  }
}

void SignCode::encode(const float* vector, const float* centre, uint8_t* code) const {
  Scratch values;
  rotate(vector, centre, values.data());
  for (size_t byte = 0; byte < bytes_; ++byte) {
    unsigned signs = 0;
    for (size_t bit = 0; bit < 8; ++bit) signs |= static_cast<unsigned>(std::signbit(values[8 * byte + bit])) << bit;
    code[byte] = static_cast<uint8_t>(signs);
  }
}

void SignCode::make_tables(Length length, const float* query, const float* centre, uint8_t* tables) const {
  Scratch values;
  rotate(query, centre, values.data());
  const size_t bits = 8 * bytes(length);
  float weight = 1e-20F;
  for (size_t i = 0; i < bits; ++i) weight += std::abs(values[i]);
  for (size_t i = 0; i < bits; ++i) values[i] *= kTotalCost / weight;
  for (size_t first = 0; first < bits; first += 4) {
    // Entry 0 says that all four are positive, and each set bit changes the cost by that axis's value.
    std::array<float, 16> costs{0.5F};
    for (size_t bit = 0; bit < 4; ++bit) costs[0] += std::max(-values[first + bit], 0.0F);
    for (size_t bit = 0, known = 1; bit < 4; ++bit, known *= 2) {
      for (size_t i = 0; i < known; ++i) costs[known + i] = costs[i] + values[first + bit];
    }
    for (const float cost : costs) *tables++ = static_cast<uint8_t>(std::min(static_cast<int>(cost), 127));
  }
}

float SignCode::variance(Length length) const {
  const auto bits = static_cast<float>(8 * bytes(length));
  return (std::numbers::pi_v<float> / 2 - bits / static_cast<float>(size_)) / bits;
}

// The noise comes from the face's part across the query, and from a twelfth of a step for each table's rounding.
uint8_t SignCode::cost_limit(Length length, float cosine) const {
  if (!(cosine > 0)) return 255;
  const float across = std::max(1 - cosine * cosine, 0.0F) * variance(length) * kTotalCost * kTotalCost / 4;
  const float noise = std::sqrt(across + static_cast<float>(2 * bytes(length)) / 12);
  return static_cast<uint8_t>(std::clamp((1 - cosine) / 2 * kTotalCost + kAllowance * noise + 0.5F, 16.0F, 255.0F));
}

uint8_t SignCode::rare_cost(Length length) const {
  const float cosine = 3.1F * std::sqrt(1 / static_cast<float>(dim_) + variance(length));
  return static_cast<uint8_t>((1 - cosine) / 2 * kTotalCost);
}

}  // namespace l1face::match
