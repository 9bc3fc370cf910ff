#include "simd/isa/avx2.h"

namespace l1face::simd {

constinit const PictureKernels kAvx2Picture = make_picture_table<Avx2>();
constinit const Kernels kAvx2 = make_table<Avx2>("avx2", kAvx2Picture);

}  // namespace l1face::simd
