// NEON as every AArch64 CPU has it, which the dot product builds on.
#pragma once

#include "simd/generic/table.h"

namespace l1face::simd {
namespace {

struct Armv8 {
  using Arch = xsimd::neon64;
  using F = xsimd::batch<float, Arch>;
  using I = xsimd::batch<int32_t, Arch>;
  using B = xsimd::batch<uint8_t, Arch>;
  static constexpr size_t kRegisters = 32;
  static constexpr bool kHasByteDot = true;
  static constexpr int kUnsignedBias = 0;  // It multiplies signed bytes, so as_operand takes the 128 off again.

  static I as_operand(I bytes) { return bytes ^ I(static_cast<int32_t>(0x80808080U)); }
  static I dot2(I sum, I a, I b) {
    const int16x8_t left = vreinterpretq_s16_s32(a);
    const int16x8_t right = vreinterpretq_s16_s32(b);
    return sum + I(vpaddq_s32(vmull_s16(vget_low_s16(left), vget_low_s16(right)), vmull_high_s16(left, right)));
  }
  static I dot4(I sum, I operand, I bytes) {  // Two products of at most 128 * 127 fit 16 bits.
    const int8x16_t a = vreinterpretq_s8_s32(operand);
    const int8x16_t b = vreinterpretq_s8_s32(bytes);
    return vpadalq_s16(sum, vpaddq_s16(vmull_s8(vget_low_s8(a), vget_low_s8(b)), vmull_high_s8(a, b)));
  }
  static uint32_t at_least(F a, F b) { return vaddvq_u32(vandq_u32(vcgeq_f32(a, b), uint32x4_t{1, 2, 4, 8})); }
  static uint64_t at_most(B a, B b) {
    const uint8x16_t bits = vandq_u8(vcleq_u8(a, b), vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201)));
    return vaddv_u8(vget_low_u8(bits)) | vaddv_u8(vget_high_u8(bits)) << 8;
  }
  static B table(const uint8_t* bytes) { return B::load_unaligned(bytes); }
  static B look_up(B table, B indices) { return vqtbl1q_u8(table, indices); }
  static F widen(const uint8_t* bytes) {
    const uint8x16_t four = vreinterpretq_u8_s32(broadcast_four_bytes<Armv8>(bytes));
    return vcvtq_f32_u32(vmovl_u16(vget_low_u16(vmovl_u8(vget_low_u8(four)))));
  }
  static F leaky(F x, F slope) { return vbslq_f32(vcltzq_f32(x), x * slope, x); }
  static F larger_magnitude(F a, F b) { return xsimd::max(xsimd::abs(a), xsimd::abs(b)); }
  static I nearest(F values) { return vcvtnq_s32_f32(values); }
  static B pack_operands(I a, I b, I c, I d) {
    const auto words = [](I low, I high) { return vcombine_s16(vmovn_s32(low), vmovn_s32(high)); };
    return vreinterpretq_u8_s8(vcombine_s8(vmovn_s16(words(a, b)), vmovn_s16(words(c, d))));
  }
  static void narrow_to_words(I values, int16_t* words) { vst1_s16(words, vmovn_s32(values)); }
  static void narrow(I values, void* bytes) {
    const int16x4_t words = vmovn_s32(values);
    const int8x8_t packed = vmovn_s16(vcombine_s16(words, words));
    __builtin_memcpy(bytes, &packed, 4);
  }
};

}  // namespace
}  // namespace l1face::simd
