// Loops that do nothing but one kind of work, to measure the most that this core can do of it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace l1face::simd {

/// Each returns how much it did. They are null in the scalar table.
struct PeakKernels {
  size_t (*float_multiply_adds)(size_t rounds) noexcept;
  /// Into sums of 16 bits, where that is faster.
  size_t (*byte_multiply_adds)(size_t rounds) noexcept;
  /// Bytes looked up in a table and added to a sum.
  size_t (*look_ups)(size_t rounds) noexcept;
  /// `bytes` starts on a cache line, and `count` is a multiple of 256.
  size_t (*read)(const uint8_t* bytes, size_t count) noexcept;
};

}  // namespace l1face::simd
