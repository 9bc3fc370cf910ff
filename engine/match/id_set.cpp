#include "engine/match/id_set.h"

#include <l1face/index.h>

#include <algorithm>

namespace l1face::match {

IdSet::IdSet(std::span<const int64_t> ids) {
  if (ids.empty()) return;
  int64_t highest = lowest_ = ids[0];
  for (const int64_t id : ids) {
    lowest_ = std::min(lowest_, id);
    highest = std::max(highest, id);
  }
  const size_t slots = std::bit_ceil(2 * ids.size());
  if (const uint64_t last_word = place_of(highest) / 64; last_word < slots) {
    bits_.resize(last_word + 1);
    for (const int64_t id : ids) bits_[place_of(id) / 64] |= uint64_t{1} << place_of(id) % 64;
  } else {
    slots_.resize(slots, Index::kNoId);
    for (const int64_t id : ids) slots_[find(id)] = id;
  }
}

size_t IdSet::find(int64_t id) const {
  size_t slot = slot_of(id, slots_.size());
  while (slots_[slot] != id && slots_[slot] != Index::kNoId) slot = (slot + 1) & (slots_.size() - 1);
  return slot;
}

}  // namespace l1face::match
