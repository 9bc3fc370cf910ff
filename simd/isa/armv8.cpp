#include "simd/isa/armv8.h"

namespace l1face::simd {

constinit const Kernels kArmv8 = make_table<Armv8>("armv8");

}  // namespace l1face::simd
