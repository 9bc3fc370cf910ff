// AVX-512 as Skylake has it, which VNNI builds on.
#pragma once

#include "simd/generic/table.h"

namespace l1face::simd {
namespace {

struct Avx512Bw {
  using Arch = xsimd::avx512bw;
  using F = xsimd::batch<float, Arch>;
  using I = xsimd::batch<int32_t, Arch>;
  using B = xsimd::batch<uint8_t, Arch>;
  static constexpr size_t kRegisters = 32;
  static constexpr bool kHasByteDot = false;
  static constexpr int kUnsignedBias = 128;

  static I as_operand(I bytes) { return bytes; }
  static I dot2(I sum, I a, I b) { return in_register(sum + I(_mm512_madd_epi16(a, b))); }
  static I multiply_pairs(I operand, I bytes) { return _mm512_maddubs_epi16(operand, bytes); }
  static I dot4(I sum, I operand, I bytes) { return dot2(sum, multiply_pairs(operand, bytes), I(0x00010001)); }
  static uint32_t at_least(F a, F b) { return _mm512_cmp_ps_mask(a, b, _CMP_GE_OQ); }
  static uint64_t at_most(B a, B b) { return _mm512_cmple_epu8_mask(a, b); }
  static B table(const uint8_t* bytes) { return _mm512_broadcast_i32x4(_mm_loadu_epi8(bytes)); }
  static B look_up(B table, B indices) { return _mm512_shuffle_epi8(table, indices); }
  static F widen(const uint8_t* bytes) { return _mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(_mm_loadu_epi8(bytes))); }
  static F permute(const float* values, I lanes) { return _mm512_permutexvar_ps(lanes, _mm512_loadu_ps(values)); }
  template <size_t First>
  static F permute_from(F others, const float* values, I lanes) {
    return _mm512_mask_permutexvar_ps(others, 0xFFFF << First & 0xFFFF, lanes, _mm512_loadu_ps(values));
  }
  static F leaky(F x, F slope) { return _mm512_mask_mul_ps(x, _mm512_cmplt_ps_mask(x, F(0.0F)), x, slope); }
  static F larger_magnitude(F a, F b) { return _mm512_range_ps(a, b, 0b1011); }
  static I nearest(F values) { return _mm512_cvtps_epi32(values); }
  static B pack_operands(I a, I b, I c, I d) {  // Packing works within each 128 bits, so the words need sorting.
    const __m512i bytes = _mm512_packus_epi16(_mm512_packs_epi32(a, b), _mm512_packs_epi32(c, d));
    return _mm512_permutexvar_epi32(_mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), bytes);
  }
  static void narrow_to_words(I values, int16_t* words) { _mm256_storeu_epi16(words, _mm512_cvtepi32_epi16(values)); }
  static void narrow(I values, void* bytes) { _mm_storeu_epi8(bytes, _mm512_cvtepi32_epi8(values)); }
};

}  // namespace
}  // namespace l1face::simd
