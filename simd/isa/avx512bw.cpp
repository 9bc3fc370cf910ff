#include "simd/isa/avx512bw.h"

namespace l1face::simd {

constinit const Kernels kAvx512Bw = make_table<Avx512Bw>("avx512bw");

}  // namespace l1face::simd
