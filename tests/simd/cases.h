// One list of kernel calls, which simd_test checks against the scalar table and simd_bench times.
#pragma once

#include <functional>
#include <memory>
#include <random>
#include <string>

#include "engine/core/aligned.h"
#include "simd/kernels.h"

namespace l1face::test {

/// One call, with its buffers.
class KernelCall {
 public:
  virtual ~KernelCall() = default;
  virtual void run() = 0;
  /// All that the call wrote, and the guards behind its buffers.
  virtual std::vector<double> results() const = 0;
};

struct KernelCase {
  std::string name;  ///< The kernel and its shape.
  double tolerance;  ///< 0 for integer results.
  double work;       ///< Multiply-adds or values in a call. 0 for a corner case, which is not worth timing.
  /// Makes the same inputs for any `kernels`. `tested` is the table under test, whose limits they respect.
  std::function<std::unique_ptr<KernelCall>(const simd::Kernels& kernels, const simd::Kernels& tested)> prepare;
};

template <class Call, class... Shape>
KernelCase make_case(const std::string& kernel, double tolerance, double work, Shape... shape) {
  return {(kernel + ... + std::string("/").append(std::to_string(shape))), tolerance, work,
          [=](const simd::Kernels& kernels, const simd::Kernels& tested) {
            return std::make_unique<Call>(kernels, tested, shape...);
          }};
}

std::vector<KernelCase> match_cases();
std::vector<KernelCase> network_cases();
std::vector<KernelCase> picture_cases();

inline std::vector<KernelCase> all_cases() {
  std::vector<KernelCase> cases = match_cases();
  for (KernelCase& more : network_cases()) cases.push_back(std::move(more));
  for (KernelCase& more : picture_cases()) cases.push_back(std::move(more));
  return cases;
}

/// Seeded values from `low` to `high`.
template <class T = float>
AlignedVector<T> noise(size_t count, unsigned seed, float low = -1, float high = 1) {
  std::mt19937 random(seed);
  AlignedVector<T> values(count);
  for (T& value : values) value = static_cast<T>(std::uniform_real_distribution(low, high)(random));
  return values;
}

/// Room for `count` values and a guard behind them.
template <class T = float>
AlignedVector<T> guarded(size_t count) {
  return AlignedVector<T>(count + 64, T{77});
}

template <class... Parts>
std::vector<double> joined(const Parts&... parts) {
  std::vector<double> all;
  (all.insert(all.end(), parts.begin(), parts.end()), ...);
  return all;
}

/// What a float sum of `length` products of numbers up to 1 may be off by: a rounding a step, on partial sums that
/// grow with the root of the length, and add up like a random walk.
inline double sum_tolerance(size_t length) { return 1.2e-7 * static_cast<double>(length + 8); }

}  // namespace l1face::test
