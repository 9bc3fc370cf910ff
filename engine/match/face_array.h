// Some values for each face, laid out for a scan: `Lane values[block][rows][kFaces]`. Places without a face hold zeros,
// so that nothing of a removed face reaches a saved index.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>

#include "engine/core/aligned.h"
#include "engine/match/paged_buffer.h"

namespace l1face::match {

/// Rounds up, as a bound needs.
inline uint8_t byte_at_least(float value) { return static_cast<uint8_t>(std::clamp(value + 1, 0.0F, 255.0F)); }

template <class Lane, size_t kFaces = 1>
class FaceArray {
 public:
  FaceArray() = default;
  explicit FaceArray(size_t rows) : rows_(rows) {}

  size_t block_bytes() const { return rows_ * kFaces * sizeof(Lane); }
  size_t memory_bytes() const { return buffer_.size(); }
  void reserve(size_t faces) { buffer_.reserve(bytes_for(faces)); }

  /// A face's first row.
  const Lane* at(size_t face) const { return buffer_.data<Lane>() + place_of(face); }
  Lane* at(size_t face) { return buffer_.data<Lane>() + place_of(face); }
  const uint8_t* block(size_t index) const { return buffer_.data() + index * block_bytes(); }
  /// The blocks that hold the first `faces`.
  std::span<const uint8_t> bytes(size_t faces) const { return {buffer_.data(), bytes_for(faces)}; }
  std::span<uint8_t> bytes(size_t faces) { return {buffer_.data(), bytes_for(faces)}; }

  /// Takes a face's rows, one after another.
  void set(size_t face, const void* rows) {
    Lane* to = at(face);
    for (size_t row = 0, end = rows_; row < end; ++row)
      std::memcpy(to + row * kFaces, static_cast<const char*>(rows) + row * sizeof(Lane), sizeof(Lane));
  }
  void fetch(size_t face) const {
    for (size_t row = 0; row < rows_; ++row) __builtin_prefetch(at(face) + row * kFaces, 0, 2);
  }
  void copy(size_t face, const FaceArray& source, size_t source_face) {
    Lane* to = at(face);
    const Lane* from = source.at(source_face);
    for (size_t i = 0, end = rows_ * kFaces; i < end; i += kFaces) to[i] = from[i];
  }
  /// Puts the `last` face in the place of this one, which may be itself.
  void erase(size_t face, size_t last) {
    if (rows_ == 0) return;  // It has no memory to point into.
    copy(face, *this, last);
    Lane* vacated = at(last);
    for (size_t i = 0, end = rows_ * kFaces; i < end; i += kFaces) vacated[i] = 0;
  }

 private:
  size_t bytes_for(size_t faces) const { return ceil_div(faces, kFaces) * block_bytes(); }
  size_t place_of(size_t face) const { return face / kFaces * kFaces * rows_ + face % kFaces; }

  size_t rows_ = 1;
  PagedBuffer buffer_;
};

}  // namespace l1face::match
