#include "simd/cpu.h"
#include "simd/dispatch.h"
#include "tests/simd/cases.h"
#include "tests/support/support.h"

namespace l1face::test {
namespace {

class Kernels : public testing::TestWithParam<simd::InstructionSet> {};

TEST_P(Kernels, AgreeWithTheScalarOnes) {
  const simd::Kernels& tested = *GetParam().kernels;
  if (!GetParam().usable) {
    EXPECT_THAT([&] { simd::kernels_named(tested.name); }, FailsWith(Errc::unsupported, "this CPU lacks"));
    GTEST_SKIP() << "this CPU lacks " << tested.name;
  }
  for (const KernelCase& kernel_case : all_cases()) {
    const auto results_of = [&](const simd::Kernels& kernels) {
      const auto call = kernel_case.prepare(kernels, tested);
      call->run();
      return call->results();
    };
    const std::vector<double> expected = results_of(simd::kScalar);
    const std::vector<double> actual = results_of(tested);
    ASSERT_EQ(actual.size(), expected.size()) << kernel_case.name;
    for (size_t i = 0; i < actual.size(); ++i) {
      ASSERT_NEAR(actual[i], expected[i], kernel_case.tolerance) << kernel_case.name << " at " << i;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Isa, Kernels,
                         testing::ValuesIn(simd::instruction_sets().begin(), simd::instruction_sets().end() - 1),
                         [](const auto& set) { return set.param.kernels->name; });

TEST(Dispatch, AMisspeltNameIsAnError) {
  EXPECT_THAT([] { simd::kernels_named("avx3"); }, FailsWith(Errc::invalid_argument, "scalar"));
  EXPECT_EQ(&simd::kernels_named("scalar"), &simd::kScalar);
}

TEST(Cpu, ReportsTheFirstLevelCacheThatTheSystemDoes) {
  const long reported = sysconf(_SC_LEVEL1_DCACHE_SIZE);
  if (reported <= 0 || !simd::cpu().avx2) GTEST_SKIP() << "the C library has no size to compare with";
  EXPECT_EQ(simd::cpu().l1_bytes, reported);
}

}  // namespace
}  // namespace l1face::test
