// Ids that mean the same in every file: a person's, an index's or a history's. None is 0.
#pragma once

#include <bit>
#include <cstdint>
#include <random>
#include <span>

namespace l1face {

/// Random, and low enough to count on from.
inline int64_t new_lasting_id() {
  std::random_device random;
  return std::uniform_int_distribution<int64_t>(1, int64_t{1} << 62)(random);
}

inline constexpr uint64_t kChecksumMixer = 0x100000001B3;

/// Before people had ids, indexes and histories knew them by this checksum of a template. It serves as an id of theirs.
inline int64_t checksum_of(std::span<const float> vector) {
  uint64_t sum = 0;
  for (const float value : vector) sum = (sum ^ std::bit_cast<uint32_t>(value)) * kChecksumMixer;
  return static_cast<int64_t>(sum);
}

}  // namespace l1face
