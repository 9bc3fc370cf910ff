// What this CPU and its operating system can run, and how large its caches are.
#pragma once

#include <cstddef>
#include <string>

namespace l1face::simd {

struct Cpu {
  std::string name;
  bool sse41 = false;
  bool avx2 = false;  ///< With FMA.
  bool avx_vnni = false;
  bool avx512bw = false;  ///< With F, CD, DQ and VL.
  bool avx512 = false;    ///< The same, with VNNI.
  bool neon = false;      ///< With the dot product.
  /// A level that the CPU does not report keeps its value here.
  size_t l1_bytes = size_t{32} << 10;
  size_t l2_bytes = size_t{512} << 10;
  size_t l3_bytes = 0;
};

/// Detected on the first call.
const Cpu& cpu();

}  // namespace l1face::simd
