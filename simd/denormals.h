#pragma once

#include <cstdint>

namespace l1face::simd {

/// While one lives, this thread takes denormal floats for zero. Some CPUs spend a hundred cycles on each, and trained
/// weights can be full of them. It then puts back the thread's own setting.
class FlushedDenormals {
 public:
  FlushedDenormals();
  ~FlushedDenormals();
  FlushedDenormals(const FlushedDenormals&) = delete;
  FlushedDenormals& operator=(const FlushedDenormals&) = delete;

 private:
  uint64_t before_;
};

}  // namespace l1face::simd
