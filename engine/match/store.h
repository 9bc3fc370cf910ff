// The templates of an index, each kept in the forms that the searches read. It does no locking.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "engine/core/aligned.h"
#include "engine/match/axis_codes.h"
#include "engine/match/paged_buffer.h"
#include "engine/match/sign_code.h"

namespace l1face::match {

/// From this many faces on, more of the same kind no longer improve the fit, and their int8 values have outgrown L2,
/// so that shorter codes pay.
inline constexpr size_t kSettledSize = 16384;

/// A glance is a shorter sign code, which only a long one has.
enum class Length { glance, whole };

/// Face i is a unit vector x = centre + r. Face embeddings share a large mean, so only r is rounded to int8.
class Store {
 public:
  Store(size_t dim, const simd::Kernels& kernels);

  const simd::MatchKernels& kernels() const { return kernels_.match; }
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

  /// A small gallery has no axes, and none of the codes that follow. Axis codes need principal ones.
  const Basis& basis() const { return basis_; }
  const AxisCodes& axis_codes() const { return axis_codes_; }

  const SignCode& sign_code(Length length) const { return sign_codes_[static_cast<size_t>(length)]; }
  /// The sign codes of r. Places past the last face hold anything.
  const uint8_t* code_block(Length length, size_t index) const {
    return codes_[static_cast<size_t>(length)].data() + index * code_block_bytes(length);
  }
  size_t code_block_bytes(Length length) const { return sign_code(length).bytes() * simd::kCodeBlockFaces; }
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
  void reserve_codes(size_t faces, const Basis& basis, const std::array<SignCode, 2>& sign_codes);
  /// Takes in `count` faces whose ids and vectors are in place behind the last or, if it throws, none.
  void admit(size_t count);
  bool should_refit(size_t faces, std::span<const double> sum) const;
  /// Takes the centre and the axes from the first `faces` vectors. If it throws, nothing has changed.
  void refit(size_t faces, std::span<const double> sum);
  void encode(size_t first_face, size_t end_face);
  void encode_bytes(size_t face);
  void encode_signs(size_t face, const float* along_axes);
  void mark_vacant(size_t face);

  const simd::Kernels& kernels_;
  size_t dim_;
  size_t size_ = 0;
  PagedBuffer ids_;
  PagedBuffer vectors_;
  PagedBuffer blocks_;
  std::array<PagedBuffer, 2> codes_;  ///< For each Length, so that a glance reads nothing else.
  std::array<SignCode, 2> sign_codes_;
  AlignedVector<float> centre_;
  Basis basis_;
  AxisCodes axis_codes_;
  std::vector<double> sum_;  ///< Of all faces.
  size_t fitted_size_ = 0;   ///< How many faces the centre was taken from.
  size_t added_since_fit_ = 0;
  float radius_ = 0;
  float longest_values_ = 0;
  float longest_error_ = 0;
};

}  // namespace l1face::match
