// Some ids, for asking quickly whether another is among them.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace l1face::match {

/// Where an id goes in a hash table. `slots` is a power of two, and at least 2.
inline size_t slot_of(int64_t id, size_t slots) {
  return static_cast<uint64_t>(id) * 0x9E3779B97F4A7C15 >> (64 - std::countr_zero(slots));
}

class IdSet {
 public:
  explicit IdSet(std::span<const int64_t> ids);

  bool contains(int64_t id) const {
    if (!slots_.empty()) return slots_[find(id)] == id;
    const uint64_t place = place_of(id);
    return place / 64 < bits_.size() && (bits_[place / 64] >> place % 64 & 1) != 0;
  }

 private:
  uint64_t place_of(int64_t id) const { return static_cast<uint64_t>(id) - static_cast<uint64_t>(lowest_); }
  /// The slot that holds it, or else a free one.
  size_t find(int64_t id) const;

  // Ids that lie close together get a bit each, and others a hash table.
  int64_t lowest_ = 0;
  std::vector<uint64_t> bits_;
  std::vector<int64_t> slots_;
};

}  // namespace l1face::match
