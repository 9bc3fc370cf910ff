#include <fmt/format.h>

#include "engine/match/paged_buffer.h"
#include "samples/cli/bench.h"
#include "simd/cpu.h"
#include "simd/dispatch.h"

namespace l1face::cli {

double read_rate(size_t bytes) {
  const auto read = simd::active_kernels().peak.read;
  if (read == nullptr) return 0;
  const size_t count = std::max<size_t>(bytes / 256, 1) * 256;
  match::PagedBuffer buffer;
  buffer.reserve(count);
  std::fill_n(buffer.data(), count, 1);
  return static_cast<double>(count) / sampled_seconds(0.05, [&] { read(buffer.data(), count); }).front();
}

Peaks measure_peaks() {
  const simd::PeakKernels& kernels = simd::active_kernels().peak;
  const auto rate = [](size_t (*loop)(size_t) noexcept) {
    constexpr size_t kRounds = 10'000;
    return loop == nullptr ? 0
                           : static_cast<double>(loop(kRounds)) / sampled_seconds(0.1, [&] { loop(kRounds); }).front();
  };
  return {rate(kernels.float_multiply_adds), rate(kernels.byte_multiply_adds), rate(kernels.look_ups),
          read_rate(std::max(size_t{256} << 20, 4 * simd::cpu().l3_bytes))};
}

std::string describe(const Peaks& peaks) {
  return fmt::format(
      "{}, {} kernels, one core, {} KiB of L1 and {} KiB of L2\n"
      "Peaks a second: {:.0f} G float and {:.0f} G byte multiply-adds, {:.0f} G look-ups, {:.1f} GB from memory\n\n",
      simd::cpu().name, simd::active_kernels().name, simd::cpu().l1_bytes >> 10, simd::cpu().l2_bytes >> 10,
      peaks.float_multiply_adds / 1e9, peaks.byte_multiply_adds / 1e9, peaks.look_ups / 1e9, peaks.memory_bytes / 1e9);
}

std::string as_percentage(double share) {
  return std::isfinite(share) && share > 0 ? fmt::format("{:.0f}%", 100 * share) : "-";
}

}  // namespace l1face::cli
