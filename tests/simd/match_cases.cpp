#include <algorithm>
#include <array>
#include <bit>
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
  Round(const Kernels& kernels, const Kernels& /*tested*/, size_t dim, bool in_words, int length)
      : round(kernels.match.round),
        limits(in_words ? simd::kWordLimits : simd::kByteLimits),
        vector(noise(dim, 1, 0, static_cast<float>(length))),
        values(guarded<int8_t>(dim)) {}
  void run() override { result = round(vector.data(), vector.size(), limits, values.data()); }
  std::vector<double> results() const override {
    return joined(values,
                  std::array<double, 4>{result.scale, result.length, result.values_length / 127, result.error_length});
  }

  decltype(simd::MatchKernels::round) round;
  simd::RoundingLimits limits;
  AlignedVector<float> vector;
  AlignedVector<int8_t> values;
  simd::Rounding result{};
};

enum Shape { noisy, alike, opposite, spiky };

/// Faces and queries at their limits. Scales are powers of two and biases whole, so that every instruction set must
/// give the same bits. All but the noisy shape make each sum as large as it can get.
struct Operands {
  Operands(const Kernels& tested, size_t dim, size_t query_count, size_t block_count, Shape shape)
      : blocks(block_count * (dim * kBlockFaces + sizeof(simd::BlockTrailer))),
        values(query_count * dim),
        half_sums(query_count * 2 * (dim / simd::kDimStep + 1)) {
    const auto fill = [&](unsigned seed, float sign, simd::RoundingLimits limits, int8_t* to) {
      AlignedVector<float> vector = noise(dim, seed);
      for (size_t i = 0; i < dim && shape != noisy; ++i) vector[i] = shape != spiky || i % 128 < 4 ? sign : 0;
      simd::kScalar.match.round(vector.data(), dim, limits, to);
    };
    std::vector<int8_t> face_values(dim);
    for (unsigned face = 0; face < block_count * kBlockFaces; ++face) {
      uint8_t* block = &blocks[face / kBlockFaces * blocks.size() / block_count];
      const size_t lane = face % kBlockFaces;
      fill(face, 1, simd::kWordLimits, face_values.data());
      for (size_t i = 0; i < dim; ++i) block[(i / 4 * kBlockFaces + lane) * 4 + i % 4] = face_values[i] + 128;
      auto& trailer = *reinterpret_cast<simd::BlockTrailer*>(block + dim * kBlockFaces);
      trailer.factors[lane] = std::bit_cast<uint32_t>(static_cast<float>(1 << face % 3)) |
                              std::bit_cast<uint32_t>(static_cast<float>(face) - 9) >> 16;
      trailer.tails[lane][kHead] = 255 - face % 2;
    }
    uint16_t* sums = half_sums.data();
    for (unsigned q = 0; q < query_count; ++q, sums += 2) {
      int8_t* row = &values[q * dim];
      fill(1000 + q, shape == opposite ? -1 : 1, tested.match.query_limits, row);
      queries.push_back({{row, sums, static_cast<int32_t>(q), q % 2 == 0 ? 0.5F : 2}, 0, 0});
      for (size_t i = 0; i < dim; ++i) {
        if (i % simd::kDimStep == 0) sums = std::copy_n(sums, 2, sums + 2) - 2;
        sums[i / 2 % 2] += row[i];
      }
    }
  }

  static constexpr size_t kHead = 3;
  AlignedVector<uint8_t> blocks;
  AlignedVector<int8_t> values;
  std::vector<uint16_t> half_sums;
  std::vector<simd::SieveQuery> queries;
};

struct BoundScores : KernelCall {
  BoundScores(const Kernels& kernels, const Kernels& tested, size_t dim, size_t block_count, Shape shape)
      : bound_scores(kernels.match.bound_scores),
        operands(tested, dim, 1, block_count, shape),
        bounds(guarded(block_count * kBlockFaces)),
        scan{operands.queries[0], operands.blocks.data(), block_count, dim, bounds.data()} {}
  void run() override { bounds.back() = bound_scores(scan); }
  std::vector<double> results() const override { return joined(bounds); }

  decltype(simd::MatchKernels::bound_scores) bound_scores;
  Operands operands;
  AlignedVector<float> bounds;
  simd::BoundScan scan;
};

/// Each query needs what its `passing` best faces have. A tail counts for more than it can add, so none is lost.
struct Sift : KernelCall {
  Sift(const Kernels& kernels, const Kernels& tested, size_t dim, size_t head_values, size_t query_count,
       size_t block_count, Shape shape, size_t passing)
      : sift(kernels.match.sift),
        operands(tested, dim, query_count, block_count, shape),
        hits(query_count * block_count * kBlockFaces),
        sieve{operands.queries.data(),
              query_count,
              operands.blocks.data(),
              block_count,
              dim,
              head_values,
              Operands::kHead,
              hits.data(),
              {}} {
    AlignedVector<float> bounds(block_count * kBlockFaces);
    for (simd::SieveQuery& query : operands.queries) {
      simd::kScalar.match.bound_scores({query, sieve.blocks, block_count, dim, bounds.data()});
      std::ranges::sort(bounds, std::greater{});
      query.needed = bounds[passing - 1];
      query.tail_scale = head_values == dim ? 0 : 8192 * query.scale;
    }
  }
  void run() override { count = sift(sieve); }
  std::vector<double> results() const override {
    std::vector<double> bounds(hits.size(), -1e9);
    for (const simd::SieveHit& hit : std::span(hits).first(count))
      bounds[hit.face * sieve.query_count + hit.query] = hit.bound;
    return joined(bounds, std::array{count});
  }

  decltype(simd::MatchKernels::sift) sift;
  Operands operands;
  std::vector<simd::SieveHit> hits;
  simd::Sieve sieve;
  size_t count = 0;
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

/// `largest` is the tables' largest entry: a low one makes the limits matter, and 255 saturates.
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
    for (const bool in_words : {false, true}) {
      for (const int length : {0, 1})
        cases.push_back(make_case<Round>("round", sum_tolerance(dim) * 4, length * timed, dim, in_words, length));
    }
    for (const Shape shape : {noisy, alike, opposite, spiky}) {
      const double work = shape == noisy ? timed * 5 * kBlockFaces : 0;
      cases.push_back(make_case<BoundScores>("bound_scores", 0, work, dim, 5, shape));
      for (size_t queries = 1; queries <= simd::kQueryGroup; ++queries) {
        const bool is_group = queries == simd::kQueryGroup;
        cases.push_back(make_case<Sift>("sift", 0, is_group ? work * simd::kQueryGroup : 0, dim, dim, queries,
                                        is_group ? 5 : 1, shape, 3));
      }
    }
  }
  for (const auto& [dim, head] : {std::pair{32, 16}, {128, 80}, {208, 112}, {208, 128}, {208, 176}}) {
    for (const Shape shape : {noisy, alike, opposite})
      cases.push_back(make_case<Sift>("sift", 0, 0, dim, head, 7, 2, shape, 9));
  }
  cases.push_back(make_case<Sift>("sift", 0, 0, 32, 16, simd::kQueryGroup, 16, noisy, 16 * kBlockFaces));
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
      for (const int largest : {3, 255})
        cases.push_back(make_case<ScanCodes>("scan_codes", 0, 0, code_bytes, queries, 1, largest));
    }
  }
  return cases;
}

}  // namespace l1face::test
