#include "simd/cpu.h"

#include <array>
#include <cstdint>
#include <cstring>
#include <fstream>

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__)
#include <sys/auxv.h>
#endif

namespace l1face::simd {
namespace {

void set_cache(Cpu& found, unsigned level, size_t bytes) {
  if (bytes == 0) return;
  if (level == 1) found.l1_bytes = bytes;
  if (level == 2) found.l2_bytes = bytes;
  if (level == 3) found.l3_bytes = bytes;
}

#if defined(__x86_64__)

struct Registers {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
};

/// All zero for a leaf that the CPU lacks.
Registers cpuid(unsigned leaf, unsigned subleaf = 0) {
  Registers r;
  __get_cpuid_count(leaf, subleaf, &r.eax, &r.ebx, &r.ecx, &r.edx);
  return r;
}

bool has_all(unsigned value, unsigned bits) { return (value & bits) == bits; }

/// The register files that the operating system saves on a task switch.
unsigned saved_state() {
  if (!has_all(cpuid(1).ecx, bit_OSXSAVE)) return 0;
  unsigned low = 0;
  unsigned high = 0;
  asm volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

std::string brand() {
  const std::array<Registers, 4> words{cpuid(0x80000002), cpuid(0x80000003), cpuid(0x80000004)};
  std::string text(reinterpret_cast<const char*>(words.data()));
  text.erase(text.find_last_not_of(' ') + 1);
  return text.erase(0, text.find_first_not_of(' '));
}

void read_caches(Cpu& found) {
  constexpr unsigned kInstructionCache = 2;
  for (const unsigned leaf : {4U, 0x8000001DU}) {  // Intel's and AMD's, which have one layout.
    for (unsigned index = 0; index < 8; ++index) {
      const Registers r = cpuid(leaf, index);
      const unsigned type = r.eax & 31;
      if (type == 0) break;
      if (type == kInstructionCache) continue;
      const size_t ways = (r.ebx >> 22) + 1;
      const size_t partitions = ((r.ebx >> 12) & 1023) + 1;
      const size_t line = (r.ebx & 4095) + 1;
      set_cache(found, (r.eax >> 5) & 7, ways * partitions * line * (r.ecx + 1));
    }
  }
}

Cpu detect() {
  constexpr unsigned kAvxState = 0x06;
  constexpr unsigned kAvx512State = 0xE6;
  constexpr unsigned kAvxVnni = 1U << 4;
  const Registers basic = cpuid(1);
  const Registers extended = cpuid(7);
  const unsigned state = saved_state();
  Cpu found{brand()};
  found.sse41 = has_all(basic.ecx, bit_SSSE3 | bit_SSE4_1);
  found.avx2 = has_all(state, kAvxState) && has_all(basic.ecx, bit_AVX | bit_FMA) && has_all(extended.ebx, bit_AVX2);
  found.avx_vnni = found.avx2 && extended.eax >= 1 && has_all(cpuid(7, 1).eax, kAvxVnni);
  found.avx512bw = found.avx2 && has_all(state, kAvx512State) &&
                   has_all(extended.ebx, bit_AVX512F | bit_AVX512CD | bit_AVX512DQ | bit_AVX512BW | bit_AVX512VL);
  found.avx512 = found.avx512bw && has_all(extended.ecx, bit_AVX512VNNI);
  read_caches(found);
  return found;
}

#else

Cpu detect() {
  Cpu found{"unnamed CPU"};
#if defined(__aarch64__)
  found.name = "AArch64";
  found.neon = (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#endif
  for (int index = 0; index < 8; ++index) {
    const std::string folder = "/sys/devices/system/cpu/cpu0/cache/index" + std::to_string(index);
    std::string type;
    unsigned level = 0;
    size_t kibibytes = 0;
    std::ifstream(folder + "/type") >> type;
    std::ifstream(folder + "/level") >> level;
    std::ifstream(folder + "/size") >> kibibytes;
    if (type != "Instruction") set_cache(found, level, kibibytes << 10);
  }
  return found;
}

#endif

}  // namespace

const Cpu& cpu() {
  static const Cpu found = detect();
  return found;
}

}  // namespace l1face::simd
