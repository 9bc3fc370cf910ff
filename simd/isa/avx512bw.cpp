#include "simd/isa/avx512bw.h"

namespace l1face::simd {

constinit const PictureKernels kAvx512Picture = make_picture_table<Avx512Bw>();
constinit const Kernels kAvx512Bw = make_table<Avx512Bw>("avx512bw", kAvx512Picture);

}  // namespace l1face::simd
