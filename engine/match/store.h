// The templates of an index, each kept in the forms that the searches read. It does no locking.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "engine/core/aligned.h"
#include "engine/match/paged_buffer.h"
#include "engine/match/sign_code.h"
#include "simd/match_kernels.h"

namespace l1face::match {

/// Face i is a unit vector x = centre + r. Face embeddings share a large mean, so only r is rounded to int8.
class Store {
 public:
  Store(size_t dim, const simd::MatchKernels& kernels);

  const simd::MatchKernels& kernels() const { return kernels_; }
  size_t dim() const { return dim_; }
  /// The dimension with its padding of zeros.
  size_t width() const { return centre_.size(); }
  size_t size() const { return size_; }
  size_t memory_bytes() const;

  int64_t id(size_t face) const { return ids_.data<int64_t>()[face]; }
  const float* vector(size_t face) const { return vectors_.data<float>() + face * width(); }
  const float* centre() const { return centre_.data(); }

  /// A block's `bias` is centre . r, and minus infinity where it has no face.
  const uint8_t* block(size_t index) const { return blocks_.data() + index * block_bytes(); }
  size_t block_bytes() const { return width() * simd::kBlockFaces + simd::kBlockTrailerBytes; }
  /// No face's simd::Rounding has a larger `values_length` or `error_length` than these.
  float longest_values() const { return longest_values_; }
  float longest_error() const { return longest_error_; }

  const SignCode& sign_code() const { return sign_code_; }
  /// The sign codes of r. Places past the last face hold anything.
  const uint8_t* code_block(Length length, size_t index) const {
    return codes_[static_cast<size_t>(length)].data() + index * code_block_bytes(length);
  }
  size_t code_block_bytes(Length length) const { return sign_code_.bytes(length) * simd::kCodeBlockFaces; }
  /// The root mean square of |r| when the centre was taken.
  float radius() const { return radius_; }

  /// Adds all rows or, if it throws, none.
  void add(std::span<const int64_t> ids, std::span<const float> vectors);
  /// The same for rows that an index has stored before, which keep every bit. `fill` writes them in place.
  void restore(size_t count, const std::function<void(int64_t* ids, float* vectors)>& fill);
  /// Moves the last face into this one's place.
  void erase(size_t face);

 private:
  float* writable_vector(size_t face) { return vectors_.data<float>() + face * width(); }
  float* trailer(size_t face);
  void reserve(size_t faces);
  /// Takes in `count` faces whose ids and vectors are in place behind the last.
  void admit(size_t count) noexcept;
  bool should_refit() const;
  void refit();
  void encode(size_t face);
  void encode_signs(size_t face);
  void mark_vacant(size_t face);

  const simd::MatchKernels& kernels_;
  size_t dim_;
  size_t size_ = 0;
  PagedBuffer ids_;
  PagedBuffer vectors_;
  PagedBuffer blocks_;
  std::array<PagedBuffer, 2> codes_;  ///< For each Length, so that a glance reads nothing else.
  SignCode sign_code_;
  AlignedVector<float> centre_;
  std::vector<double> sum_;  ///< Of all faces.
  size_t fitted_size_ = 0;   ///< How many faces the centre was taken from.
  size_t added_since_fit_ = 0;
  float radius_ = 0;
  float longest_values_ = 0;
  float longest_error_ = 0;
};

}  // namespace l1face::match
