// AVX2 with FMA, which AVX-VNNI builds on.
#pragma once

#include "simd/generic/table.h"

namespace l1face::simd {
namespace {

struct Avx2 {
  using Arch = xsimd::fma3<xsimd::avx2>;
  using F = xsimd::batch<float, Arch>;
  using I = xsimd::batch<int32_t, Arch>;
  using B = xsimd::batch<uint8_t, Arch>;
  static constexpr size_t kRegisters = 16;
  static constexpr bool kHasByteDot = false;
  static constexpr int kUnsignedBias = 128;

  static I as_operand(I bytes) { return bytes; }
  static I dot2(I sum, I a, I b) { return in_register(sum + I(_mm256_madd_epi16(a, b))); }
  static I multiply_pairs(I operand, I bytes) { return _mm256_maddubs_epi16(operand, bytes); }
  static I dot4(I sum, I operand, I bytes) { return dot2(sum, multiply_pairs(operand, bytes), I(0x00010001)); }
  static uint32_t at_least(F a, F b) { return _mm256_movemask_ps(a >= b); }
  static uint64_t at_most(B a, B b) {
    return static_cast<uint32_t>(_mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_min_epu8(a, b), a)));
  }
  static B table(const uint8_t* bytes) {
    return _mm256_broadcastsi128_si256(_mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes)));
  }
  static B look_up(B table, B indices) { return _mm256_shuffle_epi8(table, indices); }
  static F widen(const uint8_t* bytes) { return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadu_si64(bytes))); }
  static F permute(const float* values, I lanes) { return _mm256_permutevar8x32_ps(_mm256_loadu_ps(values), lanes); }
  template <size_t First>
  static F permute_from(F others, const float* values, I lanes) {
    return _mm256_blend_ps(others, permute(values, lanes), 0xFF << First & 0xFF);
  }
  static F leaky(F x, F slope) { return _mm256_blendv_ps(x, x * slope, x); }
  static F larger_magnitude(F a, F b) { return xsimd::max(xsimd::abs(a), xsimd::abs(b)); }
  static I nearest(F values) { return _mm256_cvtps_epi32(values); }
  static B pack_operands(I a, I b, I c, I d) {  // Packing works within each 128 bits, so the words need sorting.
    const __m256i bytes = _mm256_packus_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
    return _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
  }
  static void narrow_to_words(I values, int16_t* words) {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(words),
                     _mm_packs_epi32(_mm256_castsi256_si128(values), _mm256_extracti128_si256(values, 1)));
  }
  static void narrow(I values, void* bytes) {
    const __m128i words = _mm_packs_epi32(_mm256_castsi256_si128(values), _mm256_extracti128_si256(values, 1));
    _mm_storeu_si64(bytes, _mm_shuffle_epi8(words, _mm_set1_epi64x(0x0E0C0A0806040200)));
  }
};

}  // namespace
}  // namespace l1face::simd
