#include <fmt/format.h>
#include <l1face/index.h>

#include <numeric>
#include <random>

#include "samples/cli/bench.h"
#include "samples/cli/console.h"

namespace l1face::cli {

void add_bench_match(Command& bench) {
  bench.verb("match", "Compares a second, for galleries of several sizes").on_run([](Context&) {
    constexpr size_t kDim = 128;
    std::mt19937 random(1);
    const auto rows = [&](size_t count) {
      std::vector<float> values(count * kDim);
      std::normal_distribution<float> normal;
      for (float& value : values) value = normal(random);
      return values;
    };
    for (const size_t faces : {100, 1'000, 10'000, 100'000, 1'000'000}) {
      Index index(kDim);
      std::vector<int64_t> ids(faces);
      std::iota(ids.begin(), ids.end(), 0);
      index.add(ids, rows(faces));
      for (const size_t count : {1, 64}) {
        const std::vector<float> queries = rows(count);
        std::vector<float> scores(count);
        const double seconds = median_seconds(0.2, [&] { index.search(queries, scores, std::span(ids).first(count)); });
        print(fmt::format("{} faces, {} queries: {:.0f} M compares/s\n", faces, count,
                          static_cast<double>(faces * count) / seconds / 1e6));
      }
    }
    return Exit::done;
  });
}

}  // namespace l1face::cli
