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

/// A glance is the first 128 bits of a code that is at least twice as long. A shorter code has none.
enum class Length { glance, whole };

class SignCode {
 public:
  static constexpr size_t kMaxBytes = 64;  ///< With more, a table's entries would round to nothing.

  explicit SignCode(size_t dim);

  size_t bytes(Length length) const { return length == Length::whole ? bytes_ : glance_bytes_; }
  /// The size of one query's tables.
  size_t table_bytes(Length length) const { return 32 * bytes(length); }

  /// Writes the whole code of `vector - centre`.
  void encode(const float* vector, const float* centre, uint8_t* code) const;
  /// Writes the tables of `query - centre`, as simd::CodeScan takes them.
  void make_tables(Length length, const float* query, const float* centre, uint8_t* tables) const;
  /// A cost that most faces with this cosine to the query, seen from the centre, stay within.
  uint8_t cost_limit(Length length, float cosine) const;
  /// A cost that about one stranger in 1,000 stays within, if faces spread evenly over all axes.
  uint8_t rare_cost(Length length) const;

 private:
  /// Leaves the result in `values`, which has room for twice the rotation's size.
  void rotate(const float* vector, const float* centre, float* values) const;
  /// Of the estimated cosine, for a face at right angles to the query.
  float variance(Length length) const;

  size_t dim_;
  size_t size_;  ///< The rotation's: a power of two.
  size_t bytes_;
  size_t glance_bytes_;
  std::vector<float> flips_;  ///< 1 or -1, for each of two rounds.
};

}  // namespace l1face::match
