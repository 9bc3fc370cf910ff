// The axes along which faces are coded.
#pragma once

#include <span>

#include "engine/core/aligned.h"
#include "simd/kernels.h"

namespace l1face::match {

/// Wider vectors keep their own axes: turning one onto others takes the square of its width.
inline constexpr size_t kMaxAxes = 512;

class Basis {
 public:
  /// One with no axes.
  Basis() = default;
  /// Takes the principal axes of `rows`, if they are narrow enough.
  Basis(const simd::Kernels& kernels, std::span<const float> rows, std::span<const float> centre);

  bool is_principal() const { return !panels_.empty(); }
  /// For each axis, the widest first. Zero axes fill them up to a multiple of kStep.
  std::span<const float> variances() const { return variances_; }
  /// Where a zero vector lies.
  const float* origin() const { return origin_.data(); }
  size_t memory_bytes() const { return (panels_.size() + origin_.size() + variances_.size()) * sizeof(float); }

  /// Every table's panels divide it.
  static constexpr size_t kStep = 64;
  /// Writes `count` rows, less the centre, along the first `axes`, a multiple of kStep. `out` starts on a cache line.
  void project(const float* rows, size_t count, size_t axes, float* out) const;

 private:
  const simd::NetworkKernels* kernels_ = nullptr;
  size_t width_ = 0;
  AlignedVector<float> panels_;  ///< As simd::Product takes weights.
  AlignedVector<float> origin_;
  std::vector<float> variances_;
};

}  // namespace l1face::match
