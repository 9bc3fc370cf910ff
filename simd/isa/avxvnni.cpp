#include "simd/isa/avx2.h"

namespace l1face::simd {
namespace {

struct AvxVnni : Avx2 {
  static constexpr bool kHasByteDot = true;

  static I dot2(I sum, I a, I b) {
    asm("%{vex%} vpdpwssd %2, %1, %0" : "+x"(sum.data) : "x"(a.data), "x"(b.data));
    return sum;
  }
  static I dot4(I sum, I operand, I bytes) {  // Around the intrinsic, GCC 12 copies and spills every sum.
    asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum.data) : "x"(operand.data), "x"(bytes.data));
    return sum;
  }
};

}  // namespace

constinit const Kernels kAvxVnni = extend_table<AvxVnni, kAvx2>("avxvnni", kAvx2Picture);

}  // namespace l1face::simd
