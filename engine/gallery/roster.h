// The enrolled people in memory: what a pipeline matches faces against.
#pragma once

#include <l1face/index.h>

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

namespace l1face {

struct Roster {
  static constexpr size_t kMaxSample = 200;

  explicit Roster(size_t dim) : index(dim) {}

  /// Adds one template for each id, to the index and, while it has room, to the sample.
  void add(std::span<const int64_t> ids, std::span<const float> vectors) {
    index.add(ids, vectors);
    for (size_t i = 0; i < ids.size() && sample.size() < kMaxSample; ++i) {
      const std::span<const float> vector = vectors.subspan(i * index.dim(), index.dim());
      sample.try_emplace(ids[i], vector.begin(), vector.end());
    }
  }

  Index index;  ///< Every template, under its person's id.
  std::unordered_map<int64_t, std::string> names;
  /// One template each of the first people. They show how alike different people are to the embedder.
  std::map<int64_t, std::vector<float>> sample;
};

}  // namespace l1face
