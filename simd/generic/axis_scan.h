// The kernel that bounds scores from axis codes.
#pragma once

#include "simd/generic/vectors.h"

namespace l1face::simd {
namespace {

/// All slices are read side by side: one core draws more from memory through several streams than through one.
template <class Isa>
void bound_axis_codes(const AxisScan& given) noexcept {
  using F = Floats<Isa>;
  using I = Ints<Isa>;
  constexpr size_t kVectors = lesser(kBlockFaces / F::size, 4);
  constexpr size_t kRowBytes = 4 * kBlockFaces;
  constexpr size_t kAhead = 1536;
  const AxisScan scan = given;  // A copy that no store can alias stays in registers.
  const size_t block_bytes = scan.slice_axes / kAxisStep * kRowBytes;
  const I low_halves(0x0F0F0F0F);
  for (size_t face = 0; face < scan.faces; face += kVectors * F::size) {
    __builtin_prefetch(scan.biases + face + kAhead / 4);
    __builtin_prefetch(scan.losses + face + kAhead / 4);
    F bounds[kVectors];
    L1FACE_UNROLL for (size_t v = 0; v < kVectors; ++v) {
      const F bias = Isa::widen(scan.biases + face + v * F::size);
      const F loss = Isa::widen(scan.losses + face + v * F::size);
      bounds[v] = multiply_add(loss * loss, F(scan.loss_scale), multiply_add(bias, F(scan.bias_scale), F(scan.offset)));
    }
    const int8_t* values = scan.values;
    for (size_t slice = 0; slice < scan.slice_count; ++slice) {
      const uint8_t* row = scan.slices[slice] + face / kBlockFaces * block_bytes + face % kBlockFaces * 4;
      const uint8_t* const end = row + block_bytes;
      I sums[kVectors];
      L1FACE_UNROLL for (I& sum : sums) sum = I(0);
      do {
        read_ahead<kVectors * sizeof(I), kAhead>(row);
        const I first = broadcast_four_bytes<Isa>(values);
        const I second = broadcast_four_bytes<Isa>(values + 4);
        L1FACE_UNROLL for (size_t v = 0; v < kVectors; ++v) {
          const I levels = load_bytes<Isa>(row + v * sizeof(I));
          sums[v] = Isa::dot4(Isa::dot4(sums[v], levels & low_halves, first), (levels >> 4) & low_halves, second);
        }
        values += kAxisStep;
      } while ((row += kRowBytes) != end);
      L1FACE_UNROLL for (size_t v = 0; v < kVectors; ++v) {
        bounds[v] = multiply_add(xsimd::batch_cast<float>(sums[v]), F(scan.scales[slice]), bounds[v]);
      }
    }
    L1FACE_UNROLL for (size_t v = 0; v < kVectors; ++v) bounds[v].store_aligned(scan.bounds + face + v * F::size);
  }
}

}  // namespace
}  // namespace l1face::simd
