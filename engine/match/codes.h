// The short forms of a store's faces, all made from one basis.
#pragma once

#include <optional>
#include <type_traits>

#include "engine/match/axis_codes.h"
#include "engine/match/byte_codes.h"
#include "engine/match/sign_code.h"

namespace l1face::match {

/// A saved index keeps its codes under this number. Raise it with any change to their layout or meaning: older ones are
/// then made again from their vectors.
inline constexpr uint32_t kCodeLayout = 1;

/// A glance is a shorter sign code, which only a long one has.
enum class Length { glance, whole };

struct SignCodes {
  SignCode coder;  ///< It has no bits where there are no such codes.
  FaceArray<uint8_t, simd::kCodeBlockFaces> blocks{coder.bytes()};
};

class Codes {
 public:
  Codes(const simd::Kernels& kernels, Fit fit);
  Codes(const Codes&) = delete;

  const Basis& basis() const { return basis_; }
  const ByteCodes& bytes() const { return bytes_; }
  /// Only principal axes give these.
  const std::optional<AxisCodes>& axes() const { return axes_; }
  const SignCodes& signs(Length length) const { return signs_[static_cast<size_t>(length)]; }
  size_t memory_bytes() const;

  void reserve(size_t faces);
  /// Takes unit rows of the basis's width, for the places from `first_face` on.
  void encode(size_t first_face, std::span<const float> rows) noexcept;
  /// As in FaceArray.
  void erase(size_t face, size_t last);

  /// Visits all that encoding writes, in the order of a saved index.
  static void each_part(auto& self, auto visit_array, auto visit_float) {
    const auto visit = [&]<class Part>(Part& part) {
      if constexpr (std::is_floating_point_v<Part>) {
        visit_float(part);
      } else {
        visit_array(part);
      }
    };
    ByteCodes::each_part(self.bytes_, visit);
    if (self.axes_) AxisCodes::each_part(*self.axes_, visit);
    for (auto& signs : self.signs_) visit(signs.blocks);
  }

 private:
  const Basis basis_;
  ByteCodes bytes_;
  std::optional<AxisCodes> axes_;
  std::array<SignCodes, 2> signs_;
};

}  // namespace l1face::match
