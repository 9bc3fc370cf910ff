#include "simd/isa/armv8.h"

namespace l1face::simd {
namespace {

struct Neon : Armv8 {
  static I dot4(I sum, I operand, I bytes) {
    return vdotq_s32(sum, vreinterpretq_s8_s32(operand), vreinterpretq_s8_s32(bytes));
  }
};

}  // namespace

constinit const Kernels kNeon = extend_table<Neon, kArmv8>("neon", kArmv8Picture);

}  // namespace l1face::simd
