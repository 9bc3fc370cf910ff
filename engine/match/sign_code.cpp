#include "engine/match/sign_code.h"

#include <l1face/index.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "engine/match/normal_tail.h"

namespace l1face::match {
namespace {

constexpr size_t kRounds = 4;
/// A query's whole weight. A stranger costs half of it, which just fits a byte.
constexpr float kTotalCost = 500;
/// How many standard deviations a face's estimate may fall short by and still be scored.
constexpr float kAllowance = 1.25F;
/// More of them, for the centre's squared length. Round a long centre, faces lie at unequal distances, which no code
/// holds.
constexpr float kAllowanceForCentre = 0.45F;
/// What the values that a code leaves out add to its estimate's variance, for their share of all variance.
constexpr float kLeftOutNoise = 0.01F;
/// Faces in a few clusters would push the bar for strangers above real matches. Held here, it lets more strangers
/// through instead.
constexpr float kHighestRareCosine = 0.42F;

using Scratch = std::array<float, 2 * Index::kMaxDim>;

/// One stage of the Walsh-Hadamard transform, in the form whose stages are all alike and vectorise.
void butterflies(const float* __restrict from, float* __restrict to, size_t half) {
  for (size_t i = 0; i < half; ++i) {
    to[i] = from[2 * i] + from[2 * i + 1];
    to[half + i] = from[2 * i] - from[2 * i + 1];
  }
}

}  // namespace

SignCode::SignCode(size_t inputs, size_t bits, std::span<const float> variances)
    : inputs_(inputs), bits_(bits), size_(std::max(inputs, bits)), flips_(kRounds * size_) {
  const std::span taken = variances.first(inputs);
  const float kept = std::accumulate(taken.begin(), taken.end(), 1e-12F);
  const float all = std::accumulate(variances.begin(), variances.end(), 1e-12F);
  const auto count = static_cast<float>(bits);
  noise_variance_ =
      (std::numbers::pi_v<float> / 2 - count / static_cast<float>(size_)) / count + kLeftOutNoise * (1 - kept / all);
  const auto squares = [](std::span<const float> some) {
    return std::inner_product(some.begin(), some.end(), some.begin(), 1e-30F);
  };
  stranger_variance_ = squares(taken) / (kept * kept);
  gain_ = squares(taken) / squares(variances) * all / kept;
  allowance_ = kAllowance + kAllowanceForCentre * std::max(1 - all, 0.0F);
  std::mt19937 random(1);
  for (float& flip : flips_) flip = (random() & 1) != 0 ? 1 : -1;
}

// The transform needs a power of two, so the rounds take turns on the first and the last values. Those start out with
// alternate inputs, and so are about as wide.
void SignCode::rotate(const float* offsets, float* rotated) const {
  const size_t part = std::bit_floor(size_);
  const float shrink = 1 / std::sqrt(static_cast<float>(part));
  std::fill_n(rotated, size_, 0.0F);
  for (size_t i = 0; i < inputs_; ++i) rotated[i % 2 == 0 ? i / 2 : size_ - 1 - i / 2] = offsets[i];
  for (size_t round = 0; round < (part == size_ ? kRounds / 2 : kRounds); ++round) {
    float* const start = rotated + round % 2 * (size_ - part);
    float* from = start;
    float* to = rotated + size_;
    for (size_t i = 0; i < part; ++i) from[i] *= flips_[round * size_ + i] * shrink;
    for (size_t span = 1; span < part; span *= 2) {
      butterflies(from, to, part / 2);
      std::swap(from, to);
    }
    if (from != start) std::copy_n(from, part, start);
  }
}

void SignCode::encode(const float* offsets, uint8_t* code) const {
  Scratch values;
  rotate(offsets, values.data());
  for (size_t byte = 0; byte < bytes(); ++byte) {
    unsigned signs = 0;
    for (size_t bit = 0; bit < 8; ++bit) signs |= static_cast<unsigned>(std::signbit(values[8 * byte + bit])) << bit;
    code[byte] = static_cast<uint8_t>(signs);
  }
}

void SignCode::make_tables(const float* offsets, uint8_t* tables) const {
  Scratch values;
  rotate(offsets, values.data());
  float weight = 1e-20F;
  for (size_t i = 0; i < bits_; ++i) weight += std::abs(values[i]);
  for (size_t i = 0; i < bits_; ++i) values[i] *= kTotalCost / weight;
  for (size_t first = 0; first < bits_; first += 4) {
    // Entry 0 says that all four are positive, and each set bit changes the cost by that axis's value.
    std::array<float, 16> costs{0.5F};
    for (size_t bit = 0; bit < 4; ++bit) costs[0] += std::max(-values[first + bit], 0.0F);
    for (size_t bit = 0, known = 1; bit < 4; ++bit, known *= 2) {
      for (size_t i = 0; i < known; ++i) costs[known + i] = costs[i] + values[first + bit];
    }
    for (const float cost : costs) *tables++ = static_cast<uint8_t>(std::min(static_cast<int>(cost), 255));
  }
}

// The noise comes from the face's part across the query, and from a twelfth of a step for each table's rounding.
uint8_t SignCode::cost_limit(float cosine) const {
  if (!(cosine > 0)) return 255;
  cosine = std::min(cosine * gain_, (1 + cosine) / 2);
  const float across = std::max(1 - cosine * cosine, 0.0F) * noise_variance_ * kTotalCost * kTotalCost / 4;
  const float noise = std::sqrt(across + static_cast<float>(2 * bytes()) / 12);
  return static_cast<uint8_t>(std::clamp((1 - cosine) / 2 * kTotalCost + allowance_ * noise + 0.5F, 16.0F, 255.0F));
}

uint8_t SignCode::rare_cost(float share) const {
  const float cosine =
      std::min(deviations_for(share) * std::sqrt(stranger_variance_ + noise_variance_), kHighestRareCosine);
  return static_cast<uint8_t>((1 - cosine) / 2 * kTotalCost);
}

}  // namespace l1face::match
