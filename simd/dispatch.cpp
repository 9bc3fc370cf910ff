#include "simd/dispatch.h"

#include <l1face/error.h>

#include <algorithm>
#include <cstdlib>
#include <string>

#include "simd/cpu.h"

namespace l1face::simd {
namespace {

std::string usable_names() {
  std::string names;
  for (const InstructionSet& set : instruction_sets()) {
    if (set.usable) names += (names.empty() ? "" : ", ") + std::string(set.kernels->name);
  }
  return names;
}

const Kernels& choose() {
  const char* forced = std::getenv("L1FACE_ISA");
  if (forced != nullptr && *forced != '\0') return kernels_named(forced);
  return *std::ranges::find(instruction_sets(), true, &InstructionSet::usable)->kernels;
}

}  // namespace

std::span<const InstructionSet> instruction_sets() {
  static const InstructionSet sets[] = {
#if defined(__x86_64__)
      {&kAvx512, cpu().avx512}, {&kAvxVnni, cpu().avx_vnni}, {&kAvx512Bw, cpu().avx512bw},
      {&kAvx2, cpu().avx2},     {&kSse41, cpu().sse41},
#elif defined(__aarch64__)
      {&kNeon, cpu().neon},
      {&kArmv8, true},
#endif
      {&kScalar, true},
  };
  return sets;
}

const Kernels& kernels_named(std::string_view name) {
  const std::string setting = "L1FACE_ISA=" + std::string(name);
  for (const InstructionSet& set : instruction_sets()) {
    if (name != set.kernels->name) continue;
    if (set.usable) return *set.kernels;
    throw Error(Errc::unsupported, setting + ": this CPU lacks that instruction set; it has " + usable_names());
  }
  throw Error(Errc::invalid_argument, setting + ": no such instruction set; this CPU has " + usable_names());
}

const Kernels& active_kernels() {
  static const Kernels& chosen = choose();
  return chosen;
}

}  // namespace l1face::simd
