#include "simd/generic/table.h"

namespace l1face::simd {
namespace {

struct Avx512 {
  using Arch = xsimd::avx512bw;
  using F = xsimd::batch<float, Arch>;
  using I = xsimd::batch<int32_t, Arch>;
  using B = xsimd::batch<uint8_t, Arch>;
  static constexpr size_t kRegisters = 32;
  static constexpr int kSignedLimit = 127;
  static constexpr int kUnsignedBias = 128;

  static I as_operand(I bytes) { return bytes; }
  static I dot4(I sum, I operand, I bytes) {  // Around the intrinsic, GCC 12 copies and spills every sum.
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.data) : "v"(operand.data), "v"(bytes.data));
    return sum;
  }
  static uint32_t at_least(F a, F b) { return _mm512_cmp_ps_mask(a, b, _CMP_GE_OQ); }
  static uint64_t at_most(B a, B b) { return _mm512_cmple_epu8_mask(a, b); }
  static B table(const uint8_t* bytes) { return _mm512_broadcast_i32x4(_mm_loadu_epi8(bytes)); }
  static B look_up(B table, B indices) { return _mm512_shuffle_epi8(table, indices); }
  static F widen(const uint8_t* bytes) { return _mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(_mm_loadu_epi8(bytes))); }
  static I nearest(F values) { return _mm512_cvtps_epi32(values); }
  static B pack_operands(I a, I b, I c, I d) {  // Packing works within each 128 bits, so the words need sorting.
    const __m512i bytes = _mm512_packus_epi16(_mm512_packs_epi32(a, b), _mm512_packs_epi32(c, d));
    return _mm512_permutexvar_epi32(_mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), bytes);
  }
  static void narrow(I values, void* bytes) { _mm_storeu_epi8(bytes, _mm512_cvtepi32_epi8(values)); }
};

}  // namespace

constinit const Kernels kAvx512 = make_table<Avx512>("avx512");

}  // namespace l1face::simd
