#include "simd/isa/avx2.h"

namespace l1face::simd {
namespace {

struct AvxVnni : Avx2 {
  static constexpr int kSignedLimit = 127;

  static I dot4(I sum, I operand, I bytes) { return _mm256_dpbusd_avx_epi32(sum, operand, bytes); }
};

}  // namespace

constinit const Kernels kAvxVnni = make_table<AvxVnni>("avxvnni");

}  // namespace l1face::simd
