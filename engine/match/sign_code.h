// Short codes for fast search: the signs of some values after a fixed, random rotation. The values are a face's
// offset from the centre, along the first of the principal axes.
//
// The rotation spreads them evenly, so every bit says as much. A face's cost for a query is the query's weight on the
// bits where their signs differ. As a share of all its weight, that is (1 - cosine) / 2 on average.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace l1face::match {

class SignCode {
 public:
  static constexpr size_t kMaxBits = 512;  ///< With more, a table's entries would round to nothing.

  /// One with no bits.
  SignCode() = default;
  /// Takes `bits`, a multiple of 32, from the first `inputs` values. `variances` are those of all values.
  SignCode(size_t inputs, size_t bits, std::span<const float> variances);

  size_t inputs() const { return inputs_; }
  size_t bytes() const { return bits_ / 8; }
  /// The size of one query's tables.
  size_t table_bytes() const { return 4 * bits_; }

  void encode(const float* offsets, uint8_t* code) const;
  /// Writes a query's tables, as simd::CodeScan takes them.
  void make_tables(const float* offsets, uint8_t* tables) const;
  /// A cost that most faces with this cosine to the query, seen from the centre, stay within.
  uint8_t cost_limit(float cosine) const;
  /// A cost that about this share of strangers stay within.
  uint8_t rare_cost(float share) const;

 private:
  /// `rotated` has room for twice the rotation's size.
  void rotate(const float* offsets, float* rotated) const;

  size_t inputs_ = 0;
  size_t bits_ = 0;
  size_t size_ = 0;              ///< The rotation's.
  float noise_variance_ = 0;     ///< Of the estimated cosine, for a face at right angles to the query.
  float stranger_variance_ = 0;  ///< Of two strangers' cosine along the inputs.
  float gain_ =
      1;  ///< Two faces that are alike are more so along the widest axes: their cosine there, to their whole one.
  float allowance_ = 0;       ///< In standard deviations of the estimate.
  std::vector<float> flips_;  ///< 1 or -1, for each round.
};

}  // namespace l1face::match
