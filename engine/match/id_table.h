// Finds an id's faces: a hash table whose chains run through the faces themselves.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace l1face::match {

/// Each method takes the store's ids, by face.
class IdTable {
 public:
  explicit IdTable(std::span<const int64_t> ids);

  size_t memory_bytes() const { return (firsts_.size() + nexts_.size()) * sizeof(uint32_t); }
  /// In no order, and twice for an id that is wanted twice.
  std::vector<uint32_t> faces_of(std::span<const int64_t> ids, std::span<const int64_t> wanted) const;

  /// Makes room for `faces` in all.
  void reserve(std::span<const int64_t> ids, size_t faces);
  void link(std::span<const int64_t> ids, size_t face) noexcept;
  /// Takes sorted faces, and walks each of their chains once.
  void unlink(std::span<const int64_t> ids, std::span<const uint32_t> faces);

 private:
  static constexpr uint32_t kNoFace = UINT32_MAX;

  std::vector<uint32_t> firsts_;  ///< For each slot.
  std::vector<uint32_t> nexts_;   ///< For each face.
};

}  // namespace l1face::match
