// The matcher's kernels and the layouts that they read. Every `dim` here is a multiple of kDimStep.
#pragma once

#include <cstddef>
#include <cstdint>

namespace l1face::simd {

inline constexpr size_t kDimStep = 16;
/// The most queries that one call takes.
inline constexpr size_t kQueryGroup = 8;

/// A block holds 32 faces as `uint8 values[dim / 4][32][4]`, `float scale[32]`, `float bias[32]`, on a cache line.
/// A lane is a face, so no horizontal sum is needed. A value is an int8 plus 128, as x86's dot products want it.
inline constexpr size_t kBlockFaces = 32;
inline constexpr size_t kBlockTrailerBytes = 2 * kBlockFaces * sizeof(float);

/// Memory that the caller will read soon. A kernel asks for it bit by bit, between its own steps.
struct Prefetch {
  const uint8_t* begin;
  size_t bytes;
};

/// Rounding takes a vector to reach at least this far, so that one equal to the centre needs no special case.
inline constexpr float kSmallestRange = 1e-12F;

/// What rounding `vector - centre` to `scale * values` did.
struct Rounding {
  float scale;          ///< Above zero.
  float length;         ///< Of vector - centre.
  float values_length;  ///< Of the integers.
  float error_length;   ///< Of what rounding lost, in units of `scale`.
  int32_t sum;          ///< Of the integers.
};

struct RoundedQuery {
  const int8_t* values;  ///< Within the table's `query_limit`.
  int32_t sum;           ///< Of the values.
  int32_t slack;         ///< Added to each dot product.
  float scale;
};

struct BoundScan {
  const RoundedQuery* queries;
  size_t query_count;  ///< From 1 to kQueryGroup.
  const uint8_t* blocks;
  size_t block_count;  ///< At least 1.
  size_t dim;
  float* bounds;  ///< [query][face] = (values . query + slack) * scale * query's scale + bias. On a cache line.
  float* peaks;   ///< [query] = the largest of its bounds.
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
  const uint8_t* tables;  ///< [query][code_bytes][low half, high half][16], each entry below 128.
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
  /// The largest query value that `bound_scores` takes: 64 where the byte multiply-add could saturate, else 127.
  int query_limit;

  float (*dot)(const float* a, const float* b, size_t dim) noexcept;
  /// Rounds `vector - centre` to integers whose largest magnitude is `limit`.
  Rounding (*round)(const float* vector, const float* centre, size_t dim, int limit, int8_t* values) noexcept;
  void (*bound_scores)(const BoundScan& scan) noexcept;
  void (*bound_axis_codes)(const AxisScan& scan) noexcept;
  /// Writes, in order, the positions of the values that reach `floor`, and returns how many there are.
  /// `count` is a multiple of kBlockFaces.
  size_t (*select)(const float* values, size_t count, float floor, uint32_t* positions) noexcept;
  void (*scan_codes)(const CodeScan& scan) noexcept;
};

}  // namespace l1face::simd
