#include "simd/isa/armv8.h"

namespace l1face::simd {

constinit const PictureKernels kArmv8Picture = make_picture_table<Armv8>();
constinit const Kernels kArmv8 = make_table<Armv8>("armv8", kArmv8Picture);

}  // namespace l1face::simd
