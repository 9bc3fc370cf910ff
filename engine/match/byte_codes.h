// A face's offset in int8, from which a scan gets an upper bound on its score.
//
// With centre c, a query is q = c + p and a face x = c + r, so q.x = q.c + c.r + p.r. The first term is one number a
// query, and the second is the face's bias. For the third, p = s (P + e) and r = t (R + f), where P and R are the
// integers and e and f what rounding lost. Then
//
//   p.r = s t (P.R + e.R + (p / s).f) <= s t (P.R + |e| |R| + |p| / s |f|)
//
// by Cauchy-Schwarz. With the largest |R| and |f| in the store, the last two terms are one integer a query: the slack.
//
// Along principal axes, the first values, or head, hold most of a face. So a scan may leave out the others, and add
// |p_tail| |r_tail| for them. The higher the score to beat, the shorter a head rules nearly every face out.
#pragma once

#include <array>

#include "engine/match/basis.h"
#include "engine/match/face_array.h"

namespace l1face::match {

class ByteCodes {
 public:
  /// Stands for a head that has all values.
  static constexpr size_t kWhole = simd::kHeads;

  struct Query {
    simd::RoundedQuery rounded;
    float offset;  ///< What a kernel's bound lacks of a whole one.
    std::array<float, simd::kHeads> tail_scales;
    std::array<float, simd::kHeads> least_floors;  ///< From which each head pays.

    /// The shortest that pays.
    size_t head_for(float floor) const;
  };
  /// A query of `width` values needs room for as many bytes, and for this many sums.
  static constexpr size_t half_sums_for(size_t width) { return 2 * (width / simd::kDimStep + 1); }

  /// `basis` must outlive it.
  explicit ByteCodes(const Basis& basis);
  /// Some of another's faces, in that order.
  ByteCodes(const ByteCodes& all, std::span<const uint32_t> faces);

  const uint8_t* block(size_t index) const { return blocks_.block(index); }
  size_t block_bytes() const { return blocks_.block_bytes(); }
  size_t head_values(size_t head) const;

  void encode(size_t face, float bias, const float* offset) noexcept;
  Query prepare(const float* unit, const float* offset, int8_t* values, uint16_t* half_sums) const;

  /// Visits all that encoding writes: each FaceArray, and each float.
  static void each_part(auto& self, auto visit) {
    visit(self.blocks_);
    visit(self.longest_values_);
    visit(self.longest_error_);
  }

 private:
  float tail_length(const float* offset, size_t head) const;

  const Basis& basis_;
  std::array<float, simd::kHeads> usual_tails_{};
  FaceArray<uint32_t, simd::kBlockFaces> blocks_;
  // No face's simd::Rounding has a larger `values_length` or `error_length`.
  float longest_values_ = 0;
  float longest_error_ = 0;
};

}  // namespace l1face::match
