// Times every kernel on every instruction set that this CPU has, with warm caches.
#include <benchmark/benchmark.h>

#include "simd/dispatch.h"
#include "tests/simd/cases.h"

int main(int argc, char** argv) {
  using namespace l1face;
  for (const test::KernelCase& kernel_case : test::all_cases()) {
    for (const simd::InstructionSet& set : simd::instruction_sets()) {
      if (kernel_case.work == 0 || !set.usable) continue;
      const auto measure = [=](benchmark::State& state) {
        const auto call = kernel_case.prepare(*set.kernels, *set.kernels);
        while (state.KeepRunning()) call->run();
        state.counters["work"] = benchmark::Counter(kernel_case.work, benchmark::Counter::kIsIterationInvariantRate);
      };
      benchmark::RegisterBenchmark((kernel_case.name + "/" + set.kernels->name).c_str(), measure)->MinTime(0.1);
    }
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
