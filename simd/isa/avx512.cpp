#include "simd/isa/avx512bw.h"

namespace l1face::simd {
namespace {

struct Avx512 : Avx512Bw {
  static constexpr bool kHasByteDot = true;

  static I dot2(I sum, I a, I b) {
    asm("vpdpwssd %2, %1, %0" : "+v"(sum.data) : "v"(a.data), "v"(b.data));
    return sum;
  }
  static I dot4(I sum, I operand, I bytes) {  // Around the intrinsic, GCC 12 copies and spills every sum.
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.data) : "v"(operand.data), "v"(bytes.data));
    return sum;
  }
};

}  // namespace

constinit const Kernels kAvx512 = extend_table<Avx512, kAvx512Bw>("avx512", kAvx512Picture);

}  // namespace l1face::simd
