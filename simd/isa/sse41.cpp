#include "simd/generic/table.h"

namespace l1face::simd {
namespace {

struct Sse41 {
  using Arch = xsimd::sse4_1;
  using F = xsimd::batch<float, Arch>;
  using I = xsimd::batch<int32_t, Arch>;
  using B = xsimd::batch<uint8_t, Arch>;
  static constexpr size_t kRegisters = 16;
  static constexpr bool kHasByteDot = false;
  static constexpr int kUnsignedBias = 128;

  static I as_operand(I bytes) { return bytes; }
  static I dot2(I sum, I a, I b) { return in_register(sum + I(_mm_madd_epi16(a, b))); }
  static I multiply_pairs(I operand, I bytes) { return _mm_maddubs_epi16(operand, bytes); }
  static I dot4(I sum, I operand, I bytes) { return dot2(sum, multiply_pairs(operand, bytes), I(0x00010001)); }
  static uint32_t at_least(F a, F b) { return _mm_movemask_ps(a >= b); }
  static uint64_t at_most(B a, B b) { return _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_min_epu8(a, b), a)); }
  static B table(const uint8_t* bytes) { return B::load_unaligned(bytes); }
  static B look_up(B table, B indices) { return _mm_shuffle_epi8(table, indices); }
  static F widen(const uint8_t* bytes) { return _mm_cvtepi32_ps(_mm_cvtepu8_epi32(_mm_loadu_si32(bytes))); }
  static F leaky(F x, F slope) { return _mm_blendv_ps(x, x * slope, x); }
  static F larger_magnitude(F a, F b) { return xsimd::max(xsimd::abs(a), xsimd::abs(b)); }
  static I nearest(F values) { return _mm_cvtps_epi32(values); }
  static B pack_operands(I a, I b, I c, I d) { return _mm_packus_epi16(_mm_packs_epi32(a, b), _mm_packs_epi32(c, d)); }
  static void narrow_to_words(I values, int16_t* words) { _mm_storeu_si64(words, _mm_packs_epi32(values, values)); }
  static void narrow(I values, void* bytes) {
    _mm_storeu_si32(bytes, _mm_shuffle_epi8(values, _mm_set1_epi32(0x0C080400)));
  }
};

constexpr PictureKernels kSse41Picture = make_picture_table<Sse41>();

}  // namespace

constinit const Kernels kSse41 = make_table<Sse41>("sse41", kSse41Picture);

}  // namespace l1face::simd
