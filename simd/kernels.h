// One table of kernels for each instruction set. Tables are plain data, so defining one runs no code.
#pragma once

#include "simd/match_kernels.h"
#include "simd/network_kernels.h"
#include "simd/peak_kernels.h"
#include "simd/picture_kernels.h"

namespace l1face::simd {

struct Kernels {
  const char* name;
  MatchKernels match;
  NetworkKernels network;
  const PictureKernels& picture;  ///< Tables that differ only in their integer products share these.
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
extern const PictureKernels kAvx2Picture;
extern const PictureKernels kAvx512Picture;
#elif defined(__aarch64__)
extern const Kernels kArmv8;
extern const Kernels kNeon;
extern const PictureKernels kArmv8Picture;
#endif

}  // namespace l1face::simd
