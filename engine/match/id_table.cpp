#include "engine/match/id_table.h"

#include <algorithm>
#include <utility>

#include "engine/match/id_set.h"

namespace l1face::match {

IdTable::IdTable(std::span<const int64_t> ids) { reserve(ids, ids.size()); }

// All chains advance a step at a time, so that their cache misses overlap.
std::vector<uint32_t> IdTable::faces_of(std::span<const int64_t> ids, std::span<const int64_t> wanted) const {
  struct Walk {
    int64_t id;
    uint32_t face;
  };
  std::vector<Walk> walks(wanted.size());
  size_t open = 0;
  const auto go_on = [&](Walk walk) {
    walks[open] = walk;
    open += walk.face != kNoFace ? 1 : 0;
  };
  for (const int64_t id : wanted) go_on({id, firsts_[slot_of(id, firsts_.size())]});
  std::vector<uint32_t> faces;
  while (open != 0) {
    size_t found = faces.size();
    faces.resize(found + open);
    for (const auto [id, face] : std::span(walks).first(std::exchange(open, 0))) {
      faces[found] = face;
      found += ids[face] == id ? 1 : 0;
      go_on({id, nexts_[face]});
    }
    faces.resize(found);
  }
  return faces;
}

void IdTable::reserve(std::span<const int64_t> ids, size_t faces) {
  nexts_.resize(std::max(nexts_.size(), faces));
  const size_t slots = std::bit_ceil(faces / 2 + 2);
  if (slots <= firsts_.size()) return;
  firsts_ = std::vector(slots, kNoFace);
  for (size_t face = 0; face < ids.size(); ++face) link(ids, face);
}

void IdTable::link(std::span<const int64_t> ids, size_t face) noexcept {
  nexts_[face] = std::exchange(firsts_[slot_of(ids[face], firsts_.size())], static_cast<uint32_t>(face));
}

void IdTable::unlink(std::span<const int64_t> ids, std::span<const uint32_t> faces) {
  std::vector<size_t> slots(faces.size());
  std::ranges::transform(faces, slots.begin(), [&](uint32_t face) { return slot_of(ids[face], firsts_.size()); });
  std::ranges::sort(slots);
  slots.erase(std::ranges::unique(slots).begin(), slots.end());
  for (const size_t slot : slots) {
    for (uint32_t* link = &firsts_[slot]; *link != kNoFace;) {
      if (std::ranges::binary_search(faces, *link)) {
        *link = nexts_[*link];
      } else {
        link = &nexts_[*link];
      }
    }
  }
}

}  // namespace l1face::match
