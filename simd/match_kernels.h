// The matcher's kernels and the layouts that they read. Every `dim` here is a multiple of kDimStep.
#pragma once

#include <cstddef>
#include <cstdint>

namespace l1face::simd {

inline constexpr size_t kDimStep = 16;
inline constexpr size_t kMaxDim = 2048;
/// The most queries that one call takes.
inline constexpr size_t kQueryGroup = 8;

/// A block holds 32 faces as `uint8 values[dim / 4][32][4]` and a BlockTrailer, on a cache line. A lane is a face, so
/// no horizontal sum is needed. A value is an int8 plus 128, as x86's dot products want it, and keeps to kWordLimits.
inline constexpr size_t kBlockFaces = 32;
/// How many ways there are to cut a face's values into a head and a tail.
inline constexpr size_t kHeads = 4;

struct BlockTrailer {
  uint32_t factors[kBlockFaces];  ///< The upper 16 bits of two floats: the scale, and below it the bias.
  uint8_t tails[kBlockFaces][kHeads];
};

/// Without VNNI, x86 sums byte products in 16 bits. Of each run of 128 values, those whose place has bit 1 set share a
/// sum, and so do the others. These are the run's two halves.
inline constexpr size_t kRunValues = 128;

struct RoundingLimits {
  float value;
  float half_length;  ///< Before rounding, which adds 4 at most.
};

/// If both vectors keep to these, no pair of products saturates, since 2 * (128 + 79) * 79 < 2^15. By Cauchy-Schwarz
/// no half's sum overflows either, since 181^2 < 2^15. So a sum is widened once a run, and not once a step.
inline constexpr RoundingLimits kWordLimits{79, 176.9F};
inline constexpr RoundingLimits kByteLimits{127, 2000};

/// Memory that the caller will read soon. A kernel asks for it bit by bit, between its own steps.
struct Prefetch {
  const uint8_t* begin;
  size_t bytes;
};

/// Rounding takes a vector to reach at least this far, so that one equal to the centre needs no special case.
inline constexpr float kSmallestRange = 1e-12F;

/// What rounding a vector to `scale * values` did.
struct Rounding {
  float scale;          ///< Above zero. Its lower 16 bits are zeros.
  float length;         ///< Of the vector.
  float values_length;  ///< Of the integers.
  float error_length;   ///< Of what rounding lost, in units of `scale`.
};

/// A face's bound is (values . query + slack) * scale * query's scale + bias.
struct RoundedQuery {
  const int8_t* values;  ///< Within the table's `query_limits`.
  /// [dim / kDimStep + 1][2]: each half's sum of the values before that step, modulo 2^16.
  const uint16_t* half_sums;
  int32_t slack;
  float scale;
};

struct BoundScan {
  RoundedQuery query;
  const uint8_t* blocks;
  size_t block_count;  ///< At least 1.
  size_t dim;
  float* bounds;  ///< [face], on a cache line.
};

struct SieveQuery : RoundedQuery {
  float needed;      ///< The least bound that makes a hit.
  float tail_scale;  ///< A head's bound has the product of its values only, and this times the face's tail byte.
};

struct SieveHit {
  float bound;
  uint16_t face;
  uint16_t query;
};

/// A Sieve takes no more faces than make this many pairs with a whole group of queries.
inline constexpr size_t kMaxSieved = 4096;

/// Finds the faces whose bound reaches what a query needs. It may leave out those whose head's bound does not.
struct Sieve {
  const SieveQuery* queries;
  size_t query_count;  ///< From 1 to kQueryGroup.
  const uint8_t* blocks;
  size_t block_count;  ///< At least 1.
  size_t dim;
  size_t head_values;  ///< A multiple of kDimStep, up to `dim`.
  size_t head;         ///< Which tail byte goes with it. If there is no tail, each `tail_scale` is 0.
  SieveHit* hits;      ///< In no order. It has room for every pair.
  Prefetch next;
};

/// A slice of axis codes holds blocks of 32 faces as `uint8 levels[slice_axes / 8][32][4]`, on a cache line. The low
/// halves of four bytes are the levels along four axes, and the high halves those along the next four.
inline constexpr size_t kAxisStep = 8;

struct AxisScan {
  const uint8_t* const* slices;
  size_t slice_count;     ///< At least 1.
  size_t slice_axes;      ///< A multiple of kAxisStep.
  size_t faces;           ///< A multiple of kBlockFaces.
  const uint8_t* biases;  ///< [face]
  const uint8_t* losses;  ///< [face]
  const int8_t* values;   ///< The query: [slice][axis].
  const float* scales;    ///< [slice]
  float bias_scale;
  float loss_scale;
  float offset;
  /// [face] = offset + bias * bias_scale + loss^2 * loss_scale + the sum of each slice's (levels . values) * scale.
  /// On a cache line.
  float* bounds;
};

/// A code block holds 128 faces as `uint8 codes[code_bytes][128]`, on a cache line. Each half of a byte picks one of
/// a table's 16 entries, and a face's cost is the sum of its entries, or 255 if that is less.
inline constexpr size_t kCodeBlockFaces = 128;
inline constexpr size_t kTableBytes = 16;

struct CodeScan {
  const uint8_t* tables;  ///< [query][code_bytes][low half, high half][16]
  const uint8_t* limits;  ///< [query]
  size_t query_count;     ///< From 1 to kQueryGroup.
  const uint8_t* blocks;
  size_t block_count;  ///< At least 1.
  size_t code_bytes;   ///< A multiple of 4.
  uint8_t* costs;      ///< [query][face], on a cache line.
  uint64_t* hits;      ///< [query][face], a bit each: whether the cost is at most the query's limit.
  Prefetch next;
};

struct MatchKernels {
  RoundingLimits query_limits;

  float (*dot)(const float* a, const float* b, size_t dim) noexcept;
  /// Rounds to integers that are about as large as the limits allow.
  Rounding (*round)(const float* vector, size_t dim, RoundingLimits limits, int8_t* values) noexcept;
  /// Returns the largest bound.
  float (*bound_scores)(const BoundScan& scan) noexcept;
  /// Returns the number of hits.
  size_t (*sift)(const Sieve& sieve) noexcept;
  void (*bound_axis_codes)(const AxisScan& scan) noexcept;
  /// Writes, in order, the positions of the values that reach `floor`, and returns how many there are.
  /// `count` is a multiple of kBlockFaces.
  size_t (*select)(const float* values, size_t count, float floor, uint32_t* positions) noexcept;
  void (*scan_codes)(const CodeScan& scan) noexcept;
};

}  // namespace l1face::simd
