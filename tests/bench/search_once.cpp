// search_once exact|fast QUERIES TILE_BYTES: one search over 100,000 faces, for a cache simulator to watch.
#include <l1face/index.h>

#include <numeric>
#include <random>
#include <string_view>

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  constexpr size_t kDim = 128;
  constexpr size_t kFaces = 100'000;
  const size_t queries = std::strtoul(argv[2], nullptr, 10);
  std::vector<float> vectors((kFaces + queries) * kDim);
  std::minstd_rand random(1);
  for (float& value : vectors) value = static_cast<float>(random() % 1024 + random() % 1024) - 1023;
  std::vector<int64_t> ids(kFaces);
  std::iota(ids.begin(), ids.end(), 0);
  l1face::Index index(kDim);
  index.add(ids, std::span(vectors).first(kFaces * kDim));
  std::vector<float> scores(queries);
  index.search(std::span(vectors).last(queries * kDim), scores, std::span(ids).first(queries),
               {.mode = std::string_view(argv[1]) == "fast" ? l1face::SearchMode::fast : l1face::SearchMode::exact,
                .tile_bytes = std::strtoul(argv[3], nullptr, 10)});
}
