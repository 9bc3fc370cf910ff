// The centre and the axes from which faces are coded. A face or a query is the centre plus its offset.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "engine/core/aligned.h"
#include "simd/kernels.h"

namespace l1face::match {

/// Wider vectors keep their own axes: turning one onto others takes the square of its width.
inline constexpr size_t kMaxAxes = 512;

/// From this many faces on, more of the same kind no longer improve the fit, and their int8 values have outgrown L2,
/// so that shorter codes pay.
inline constexpr size_t kSettledSize = 16384;

/// What is taken from a gallery. All else in a Basis follows from it.
struct Fit {
  AlignedVector<float> centre;
  /// For each axis, the widest first. Zeros fill them up to a multiple of Basis::kStep. None for a small gallery.
  std::vector<float> variances;
  /// The principal axes, a row each. None for a small gallery, or for wide vectors.
  std::vector<float> directions;

  /// Zeros, as many as a gallery of kSettledSize or more has.
  static Fit settled(size_t width);
  static Fit of(const simd::MatchKernels& kernels, std::span<const float> rows, AlignedVector<float> centre);
};

/// What a query may expect of faces like those that the basis was taken from.
struct UsualScores {
  float mean;
  float spread;
};

class Basis {
 public:
  /// Every table's panels divide it.
  static constexpr size_t kStep = 64;

  Basis(const simd::Kernels& kernels, Fit fit);

  const simd::MatchKernels& kernels() const { return kernels_.match; }
  Fit fit() const;
  size_t width() const { return centre_.size(); }
  /// The width, rounded up to a multiple of kStep.
  size_t axes() const { return origin_.size(); }
  bool is_principal() const { return !panels_.empty(); }
  std::span<const float> variances() const { return variances_; }
  const float* centre() const { return centre_.data(); }
  float centre_square() const { return centre_square_; }
  float along_centre(const float* unit) const { return kernels().dot(unit, centre(), width()); }
  size_t memory_bytes() const { return (panels_.size() + origin_.size() + variances_.size()) * sizeof(float); }

  /// Writes the offsets of `count` rows along the first `axes`, a multiple of kStep. `out` starts on a cache line.
  void project(const float* rows, size_t count, size_t axes, float* out) const;
  /// Calls `visit(number, offset)` for each row, with its offset along all axes.
  template <class Visit>
  void each_offset(std::span<const float> rows, Visit visit) const {
    alignas(kCacheLine) std::array<float, 3 * simd::kMaxDim> offsets;
    const size_t together = offsets.size() / axes();  // These share one reading of the axes.
    for (size_t first = 0, count = rows.size() / width(); first < count; first += together) {
      const size_t some = std::min(together, count - first);
      project(&rows[first * width()], some, axes(), offsets.data());
      for (size_t i = 0; i < some; ++i) visit(first + i, &offsets[i * axes()]);
    }
  }
  /// Requires principal axes.
  UsualScores usual_scores(const float* unit, const float* offset) const;

 private:
  size_t place_in_panels(size_t axis, size_t value) const;

  const simd::Kernels& kernels_;
  AlignedVector<float> centre_;
  float centre_square_;
  std::vector<float> variances_;
  AlignedVector<float> origin_;  ///< The offset of a zero vector.
  AlignedVector<float> panels_;  ///< The directions, as simd::Product takes weights.
};

}  // namespace l1face::match
