#include <fmt/format.h>
#include <fmt/ranges.h>
#include <l1face/index.h>

#include <numeric>
#include <random>

#include "engine/match/basis.h"
#include "samples/cli/bench.h"
#include "samples/cli/console.h"
#include "samples/cli/interrupt.h"
#include "simd/dispatch.h"

namespace l1face::cli {
namespace {

constexpr size_t kDim = 128;
constexpr size_t kQueries = 256;

struct MatchArguments {
  int faces = 0;
  bool tiles = false;
  bool json = false;
};

struct Timing {
  size_t faces;
  size_t queries;
  SearchOptions options;
  double compares;  ///< A second.
  double share_of_peak;
  bool memory_bound;

  const char* mode() const { return options.mode == SearchMode::fast ? "fast" : "exact"; }
};

/// Gaussian faces, and as queries noisy views of some of them, with a cosine of about 0.65 as real ones have.
class Workload {
 public:
  explicit Workload(size_t faces) : queries_(kQueries * kDim) {
    std::minstd_rand random(1);
    std::normal_distribution<float> normal;
    std::vector<float> vectors(faces * kDim);
    for (float& value : vectors) value = normal(random);
    for (size_t q = 0; q < kQueries; ++q) {
      const float* face = &vectors[random() % faces * kDim];
      for (size_t i = 0; i < kDim; ++i) queries_[q * kDim + i] = face[i] + 1.17F * normal(random);
    }
    std::vector<int64_t> ids(faces);
    std::iota(ids.begin(), ids.end(), 0);
    index_.add(ids, vectors);
  }

  Timing time(size_t queries, const SearchOptions& options, const Peaks& peaks) const {
    throw_if_interrupted();
    std::vector<float> scores(queries);
    std::vector<int64_t> ids(queries);
    size_t next = 0;
    const double seconds = median_seconds(0.2, [&] {
      index_.search({&queries_[next * kDim], queries * kDim}, scores, ids, options);
      next = (next + queries) % kQueries;
    });
    const bool has_codes = index_.size() >= match::kSettledSize;
    const bool fast = has_codes && options.mode == SearchMode::fast;
    // Gaussian faces vary alike along all axes, so their codes have them all. A batch multiplies half at least.
    const size_t exact_bytes = has_codes && queries == 1 ? kDim / 2 + 2 : kDim + 2 * sizeof(float);
    const size_t products = has_codes ? kDim / 2 : kDim;
    const size_t face_bytes = fast ? kDim / 8 : exact_bytes;
    const double by_memory =
        read_rate(face_bytes * index_.size()) / static_cast<double>(face_bytes) * static_cast<double>(queries);
    const double by_arithmetic =
        fast ? 4 * peaks.look_ups / kDim : peaks.byte_multiply_adds / static_cast<double>(products);
    const double compares = static_cast<double>(index_.size() * queries) / seconds;
    return {index_.size(),
            queries,
            options,
            compares,
            compares / std::min(by_memory, by_arithmetic),
            by_memory < by_arithmetic};
  }

 private:
  Index index_{kDim};
  std::vector<float> queries_;
};

std::vector<Timing> measure(const MatchArguments& options, const Peaks& peaks) {
  std::vector<size_t> sizes{100, 1'000, 10'000, 100'000, 1'000'000};
  if (options.tiles || options.faces != 0) sizes = {options.faces != 0 ? options.faces : sizes.back()};
  std::vector<Timing> timings;
  Progress progress("Measuring");
  for (const size_t faces : sizes) {
    progress.update(static_cast<double>(timings.size()), 4 * static_cast<double>(sizes.size()));
    const Workload workload(faces);
    for (const SearchMode mode : {SearchMode::exact, SearchMode::fast}) {
      if (options.tiles) {
        for (const size_t kibibytes : {5, 9, 13, 17, 24, 32, 48, 68}) {
          timings.push_back(workload.time(64, {.mode = mode, .tile_bytes = kibibytes << 10}, peaks));
        }
      } else if (mode == SearchMode::exact || faces >= 10'000) {
        for (const size_t queries : {1, 64}) timings.push_back(workload.time(queries, {mode}, peaks));
      }
    }
  }
  return timings;
}

std::string as_table(const std::vector<Timing>& timings) {
  std::vector<std::vector<std::string>> rows{
      {"FACES", "MODE", "QUERIES", "TILE", "M COMPARES/S", "OF PEAK", "BOUND BY"}};
  for (const Timing& timing : timings) {
    const size_t tile = timing.options.tile_bytes;
    rows.push_back({fmt::to_string(timing.faces), timing.mode(), fmt::to_string(timing.queries),
                    tile == 0 ? "auto" : fmt::format("{} KiB", tile >> 10),
                    fmt::format("{:.0f}", timing.compares / 1e6), as_percentage(timing.share_of_peak),
                    timing.memory_bound ? "reading" : "arithmetic"});
  }
  return format_table(rows);
}

std::string as_json(const std::vector<Timing>& timings) {
  std::vector<std::string> rows;
  rows.reserve(timings.size());
  for (const Timing& timing : timings) {
    rows.push_back(
        fmt::format(R"({{"faces": {}, "mode": "{}", "queries": {}, "tile_bytes": {}, "compares_per_second": {:.0f}}})",
                    timing.faces, timing.mode(), timing.queries, timing.options.tile_bytes, timing.compares));
  }
  return fmt::format("{{\"isa\": \"{}\", \"dim\": {}, \"results\": [{}]}}\n", simd::active_kernels().name, kDim,
                     fmt::join(rows, ", "));
}

void define(Command& command) {
  auto& options = command.storage<MatchArguments>();
  command.number("--faces", options.faces, 1, 100'000'000, "One gallery size, in place of 100 to 1,000,000");
  command.flag("--tiles", options.tiles, "Sweep the tile size, with 64 queries a call");
  command.flag("--json", options.json, "Print JSON");
  command.on_run([&options](Context&) {
    const Peaks peaks = measure_peaks();
    const std::vector<Timing> timings = measure(options, peaks);
    print(options.json ? as_json(timings) : describe(peaks) + as_table(timings));
    return Exit::done;
  });
}

}  // namespace

void add_bench_match(Command& bench) {
  define(bench);
  define(bench.verb("match", "Compares a second at 128 dimensions; what `bench` alone does"));
}

}  // namespace l1face::cli
