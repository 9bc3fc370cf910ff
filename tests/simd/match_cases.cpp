#include <algorithm>
#include <array>
#include <numeric>
#include <span>

#include "tests/simd/cases.h"

namespace l1face::test {
namespace {

using simd::kBlockFaces;
using simd::Kernels;

struct Dot : KernelCall {
  Dot(const Kernels& kernels, const Kernels& /*tested*/, size_t dim)
      : dot(kernels.match.dot), a(noise(dim, 1)), b(noise(dim, 2)) {}
  void run() override { result = dot(a.data(), b.data(), a.size()); }
  std::vector<double> results() const override { return {result}; }

  decltype(simd::MatchKernels::dot) dot;
  AlignedVector<float> a, b;
  float result = 0;
};

struct Round : KernelCall {
  Round(const Kernels& kernels, const Kernels& /*tested*/, size_t dim, bool at_centre)
      : round(kernels.match.round),
        vector(noise(dim, 1)),
        centre(noise(dim, at_centre ? 1 : 2)),
        values(guarded<int8_t>(dim)) {}
  void run() override { result = round(vector.data(), centre.data(), vector.size(), 127, values.data()); }
  std::vector<double> results() const override {
    return joined(values, std::array<double, 5>{result.scale, result.length, result.values_length / 127,
                                                result.error_length, static_cast<double>(result.sum)});
  }

  decltype(simd::MatchKernels::round) round;
  AlignedVector<float> vector, centre;
  AlignedVector<int8_t> values;
  simd::Rounding result{};
};

/// Scales are powers of two and biases whole, so that every instruction set must give the same bits.
/// `extreme` makes every byte as large as it may be, with that sign in the query.
struct BoundScores : KernelCall {
  BoundScores(const Kernels& kernels, const Kernels& tested, size_t dim, size_t query_count, size_t block_count,
              int extreme)
      : bound_scores(kernels.match.bound_scores),
        bounds(guarded(query_count * block_count * kBlockFaces)),
        peaks(guarded(query_count)) {
    const auto limit = static_cast<float>(tested.match.query_limit);
    const size_t block_bytes = dim * kBlockFaces + simd::kBlockTrailerBytes;
    blocks = noise<uint8_t>(block_count * block_bytes, 1, extreme != 0 ? 255 : 0, 255.9F);
    values = noise<int8_t>(query_count * dim, 2, -limit, limit);
    if (extreme != 0) std::ranges::fill(values, extreme * tested.match.query_limit);
    for (size_t face = 0; face < block_count * kBlockFaces; ++face) {
      auto* trailer = reinterpret_cast<float*>(&blocks[face / kBlockFaces * block_bytes + dim * kBlockFaces]);
      trailer[face % kBlockFaces] = static_cast<float>(1 << face % 3);
      trailer[face % kBlockFaces + kBlockFaces] = static_cast<float>(face);
    }
    for (size_t q = 0; q < query_count; ++q) {
      const int8_t* row = &values[q * dim];
      queries.push_back({row, std::accumulate(row, row + dim, 0), static_cast<int32_t>(q), q % 2 == 0 ? 0.5F : 2});
    }
    scan = {queries.data(), query_count, blocks.data(), block_count, dim, bounds.data(), peaks.data(), {}};
  }
  void run() override { bound_scores(scan); }
  std::vector<double> results() const override { return joined(bounds, peaks); }

  decltype(simd::MatchKernels::bound_scores) bound_scores;
  AlignedVector<float> bounds, peaks;
  AlignedVector<uint8_t> blocks;
  AlignedVector<int8_t> values;
  std::vector<simd::RoundedQuery> queries;
  simd::BoundScan scan{};
};

/// Scales are small powers of two, so that every instruction set must give the same bits.
struct BoundAxisCodes : KernelCall {
  BoundAxisCodes(const Kernels& kernels, const Kernels& /*tested*/, size_t slice_count, size_t slice_axes, size_t faces,
                 int extreme)
      : bound_axis_codes(kernels.match.bound_axis_codes),
        levels(noise<uint8_t>(slice_count * faces * slice_axes / 2, 1, extreme != 0 ? 255 : 0, 255.9F)),
        biases(noise<uint8_t>(faces, 2, 0, 255.9F)),
        losses(noise<uint8_t>(faces, 3, 0, 255.9F)),
        values(noise<int8_t>(slice_count * slice_axes, 4, -127, 127)),
        bounds(guarded(faces)) {
    if (extreme != 0) std::ranges::fill(values, extreme * 127);
    for (size_t slice = 0; slice < slice_count; ++slice) slices.push_back(&levels[slice * faces * slice_axes / 2]);
    scan = {slices.data(),  slice_count, slice_axes, faces, biases.data(), losses.data(), values.data(),
            kScales.data(), 2,           4,          -3,    bounds.data()};
  }
  void run() override { bound_axis_codes(scan); }
  std::vector<double> results() const override { return joined(bounds); }

  static constexpr std::array<float, 8> kScales{4, 2, 1, 2, 1, 4, 1, 2};
  decltype(simd::MatchKernels::bound_axis_codes) bound_axis_codes;
  AlignedVector<uint8_t> levels, biases, losses;
  AlignedVector<int8_t> values;
  AlignedVector<float> bounds;
  std::vector<const uint8_t*> slices;
  simd::AxisScan scan{};
};

struct Select : KernelCall {
  Select(const Kernels& kernels, const Kernels& /*tested*/, size_t count, int least)
      : select(kernels.match.select), floor(static_cast<float>(least)), positions(guarded<uint32_t>(count)) {
    for (const int value : noise<int>(count, 1, 0, 50)) values.push_back(static_cast<float>(value));
  }
  void run() override { positions.back() = select(values.data(), values.size(), floor, positions.data()); }
  std::vector<double> results() const override { return joined(positions); }

  decltype(simd::MatchKernels::select) select;
  float floor;
  AlignedVector<float> values;
  AlignedVector<uint32_t> positions;
};

/// `largest` is the tables' largest entry: a low one makes the limits matter, and 127 saturates.
struct ScanCodes : KernelCall {
  ScanCodes(const Kernels& kernels, const Kernels& /*tested*/, size_t code_bytes, size_t query_count,
            size_t block_count, int largest)
      : scan_codes(kernels.match.scan_codes),
        tables(
            noise<uint8_t>(query_count * code_bytes * 2 * simd::kTableBytes, 1, 0, static_cast<float>(largest) + 0.9F)),
        blocks(noise<uint8_t>(block_count * code_bytes * simd::kCodeBlockFaces, 2, 0, 255.9F)),
        costs(guarded<uint8_t>(query_count * block_count * simd::kCodeBlockFaces)),
        hits(guarded<uint64_t>(query_count * block_count * simd::kCodeBlockFaces / 64)),
        scan{tables.data(), kLimits.data(), query_count, blocks.data(), block_count, code_bytes,
             costs.data(),  hits.data(),    {}} {}
  void run() override { scan_codes(scan); }
  std::vector<double> results() const override {
    return joined(costs, std::span(reinterpret_cast<const uint8_t*>(hits.data()), hits.size() * sizeof(uint64_t)));
  }

  static constexpr std::array<uint8_t, 8> kLimits{230, 254, 255, 0, 200, 64, 127, 128};
  decltype(simd::MatchKernels::scan_codes) scan_codes;
  AlignedVector<uint8_t> tables, blocks, costs;
  AlignedVector<uint64_t> hits;
  simd::CodeScan scan;
};

}  // namespace

std::vector<KernelCase> match_cases() {
  std::vector<KernelCase> cases;
  for (const size_t dim : {32, 48, 128, 2048}) {
    const double timed = dim == 128 ? 128 : 0;
    cases.push_back(make_case<Dot>("dot", sum_tolerance(dim), timed, dim));
    for (const bool at_centre : {false, true}) {
      cases.push_back(make_case<Round>("round", sum_tolerance(dim) * 4, at_centre ? 0 : timed, dim, at_centre));
    }
    for (size_t queries = 1; queries <= simd::kQueryGroup; ++queries) {
      const double work =
          queries == 1 || queries == simd::kQueryGroup ? timed * static_cast<double>(queries) * 5 * kBlockFaces : 0;
      cases.push_back(make_case<BoundScores>("bound_scores", 0, work, dim, queries, 5, 0));
      for (const int extreme : {-1, 1})
        cases.push_back(make_case<BoundScores>("bound_scores", 0, 0, dim, queries, 1, extreme));
    }
  }
  cases.push_back(make_case<BoundAxisCodes>("bound_axis_codes", 0, 6 * 16 * 512, 6, 16, 512, 0));
  for (const size_t slices : {1, 8}) {
    for (const size_t axes : {8, 24, 64}) {
      for (const int extreme : {-1, 0, 1})
        cases.push_back(make_case<BoundAxisCodes>("bound_axis_codes", 0, 0, slices, axes, 64, extreme));
    }
  }
  for (const size_t count : {0, 32, 1024}) {
    for (const int least : {0, 49, 50}) {
      cases.push_back(make_case<Select>("select", 0, count == 1024 && least == 49 ? 1024 : 0, count, least));
    }
  }
  for (size_t queries = 1; queries <= simd::kQueryGroup; ++queries) {
    const size_t compares = queries == 1 || queries == simd::kQueryGroup ? queries * 12 * simd::kCodeBlockFaces : 0;
    cases.push_back(make_case<ScanCodes>("scan_codes", 0, static_cast<double>(compares), 16, queries, 12, 15));
    for (const size_t code_bytes : {4, 20, 64}) {
      for (const int largest : {3, 127})
        cases.push_back(make_case<ScanCodes>("scan_codes", 0, 0, code_bytes, queries, 1, largest));
    }
  }
  return cases;
}

}  // namespace l1face::test
