// Short codes for fast search: the signs of a centred vector after a fixed, random rotation.
//
// The rotation spreads a vector evenly over the axes, so every bit says as much about any embedder's vectors, with
// nothing to train. A face's cost for a query is the query's weight on the axes where their signs differ. As a share
// of all its weight, that is (1 - cosine) / 2 on average.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace l1face::match {

class SignCode {
 public:
  explicit SignCode(size_t dim);

  size_t bytes() const { return bits_ / 8; }
  /// The size of one query's tables.
  size_t table_bytes() const { return 4 * bits_; }

  /// Writes the code of `vector - centre`, its bytes `stride` apart.
  void encode(const float* vector, const float* centre, uint8_t* code, size_t stride) const;
  /// Writes the tables of `query - centre`, as simd::CodeScan takes them.
  void make_tables(const float* query, const float* centre, uint8_t* tables) const;
  /// A cost that nearly every face with at least this cosine to the query, seen from the centre, stays within.
  uint8_t cost_limit(float cosine) const;

 private:
  /// Leaves the result in `values`, which has room for twice the rotation's size.
  void rotate(const float* vector, const float* centre, float* values) const;

  size_t dim_;
  size_t size_;  ///< The rotation's: a power of two.
  size_t bits_;
  std::vector<float> flips_;  ///< 1 or -1, for each of two rounds.
};

}  // namespace l1face::match
