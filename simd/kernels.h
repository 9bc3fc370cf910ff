// One table of kernels for each instruction set. Tables are plain data, so defining one runs no code.
#pragma once

#include "simd/match_kernels.h"
#include "simd/network_kernels.h"
#include "simd/peak_kernels.h"

namespace l1face::simd {

struct Kernels {
  const char* name;
  MatchKernels match;
  NetworkKernels network;
  PeakKernels peak;
};

/// The specification, the fallback and the tests' oracle.
extern const Kernels kScalar;

#if defined(__x86_64__)
extern const Kernels kSse41;
extern const Kernels kAvx2;
extern const Kernels kAvxVnni;
extern const Kernels kAvx512Bw;
extern const Kernels kAvx512;
#elif defined(__aarch64__)
extern const Kernels kArmv8;
extern const Kernels kNeon;
#endif

}  // namespace l1face::simd
