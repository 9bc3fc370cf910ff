#include "simd/isa/avx2.h"

namespace l1face::simd {

constinit const Kernels kAvx2 = make_table<Avx2>("avx2");

}  // namespace l1face::simd
