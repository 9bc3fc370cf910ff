#include "simd/denormals.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace l1face::simd {
namespace {

#if defined(__x86_64__)
constexpr uint64_t kFlushBits = 0x8040;  // For results and for operands.
uint64_t read_control() { return _mm_getcsr(); }
void write_control(uint64_t bits) { _mm_setcsr(static_cast<unsigned>(bits)); }
#elif defined(__aarch64__)
constexpr uint64_t kFlushBits = uint64_t{1} << 24;
uint64_t read_control() {
  uint64_t bits = 0;
  asm volatile("mrs %0, fpcr" : "=r"(bits));
  return bits;
}
void write_control(uint64_t bits) { asm volatile("msr fpcr, %0" : : "r"(bits)); }
#else
constexpr uint64_t kFlushBits = 0;
uint64_t read_control() { return 0; }
void write_control(uint64_t /*bits*/) {}
#endif

}  // namespace

FlushedDenormals::FlushedDenormals() : before_(read_control()) { write_control(before_ | kFlushBits); }
FlushedDenormals::~FlushedDenormals() { write_control(before_); }

}  // namespace l1face::simd
