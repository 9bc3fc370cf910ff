// A face's axis code: four bits for each of the gallery's principal axes, from which a search reads only as many as it
// needs. The axes come in slices, the widest first, and each slice has an array of its own.
//
// With centre c, a query is q = c + p and a face x = c + r, so q.x = q.c + c.r + p.r. The first term is one number a
// query, and the second is stored, rounded up. The slices that are read are the head, and the others the tail. In the
// head, r = R + e and p = P + f, where R and P are what rounding keeps. Then
//
//   p.r = P.R + f.r + (P.e + p_tail.r_tail) <= P.R + |f| |r| + sqrt(|P|^2 + |p_tail|^2 / w) sqrt(|e|^2 + w |r_tail|^2)
//
// by Cauchy-Schwarz, for any weight w. The last root is the face's loss, which is stored for each number of slices,
// rounded up. This holds for any orthonormal axes, so ones that suit the faces badly cost time and nothing else.
#pragma once

#include <array>
#include <span>

#include "engine/match/basis.h"
#include "engine/match/face_array.h"

namespace l1face::match {

inline constexpr size_t kSlices = Basis::kStep / simd::kAxisStep;

class AxisCodes {
 public:
  /// A query, made ready for any number of slices.
  struct Query {
    alignas(kCacheLine) std::array<int8_t, kMaxAxes> values;
    std::array<float, kSlices> scales;
    std::array<float, kSlices> offsets;      ///< [slices - 1]: the terms that are the same for all faces.
    std::array<float, kSlices> loss_scales;  ///< [slices - 1]
    UsualScores usual;
    std::array<float, kSlices> usual_slacks;  ///< [slices - 1]
  };

  /// `basis` must have principal axes, and outlive it.
  explicit AxisCodes(const Basis& basis);

  size_t slice_axes() const { return basis_.axes() / kSlices; }

  void encode(size_t face, float bias, const float* along_axes) noexcept;

  Query prepare(const float* unit, const float* along_axes) const;
  /// Writes an upper bound on the score of each face in some whole blocks. Places past the last face get anything.
  void bound(const Query& query, size_t slices, size_t first_face, std::span<float> bounds) const;
  /// The part of a face's bound that stands for its loss. The rest is about its score.
  float loss_term(const Query& query, size_t slices, size_t face) const;

  /// As in ByteCodes.
  static void each_part(auto& self, auto visit) {
    visit(self.longest_offset_);
    visit(self.biases_);
    for (auto& levels : self.levels_) visit(levels);
    for (auto& losses : self.losses_) visit(losses);
  }

 private:
  const Basis& basis_;
  std::array<float, kMaxAxes> steps_{};        ///< What one step of an axis's four bits is worth.
  std::array<float, kSlices> usual_losses_{};  ///< Of a face whose values are normally distributed.
  float lowest_bias_;  ///< A byte of c.r counts steps from here. Its last reaches the most that c.r can be.
  float bias_step_;
  float longest_offset_ = 0;  ///< No face has a longer r.
  FaceArray<uint8_t, simd::kBlockFaces> biases_;
  std::vector<FaceArray<uint32_t, simd::kBlockFaces>> levels_;  ///< For each slice.
  std::array<FaceArray<uint8_t, simd::kBlockFaces>, kSlices> losses_;
};

}  // namespace l1face::match
