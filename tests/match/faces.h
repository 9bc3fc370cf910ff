// Made-up embeddings, and the brute force that exact search must equal.
#pragma once

#include <gtest/gtest.h>
#include <l1face/index.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>
#include <vector>

namespace l1face::test {

/// Gaussian rows around a mean that is `lean` times as long as their spread, as dlib's are.
inline std::vector<float> random_rows(std::mt19937& random, size_t rows, size_t dim, float lean = 0) {
  std::normal_distribution<float> normal;
  std::vector<float> values(rows * dim);
  for (size_t i = 0; i < values.size(); ++i) values[i] = normal(random) + (i % dim % 3 == 0 ? lean : -lean);
  return values;
}

inline std::vector<int64_t> count_from(int64_t first, size_t count) {
  std::vector<int64_t> ids(count);
  std::iota(ids.begin(), ids.end(), first);
  return ids;
}

class BruteForce {
 public:
  void add(std::span<const int64_t> ids, std::span<const float> vectors) {
    const size_t dim = vectors.size() / std::max<size_t>(ids.size(), 1);
    for (size_t i = 0; i < ids.size(); ++i)
      faces_.emplace(ids[i], std::vector(&vectors[i * dim], &vectors[i * dim] + dim));
  }
  size_t remove(int64_t id) { return faces_.erase(id); }
  size_t size() const { return faces_.size(); }
  BruteForce among(std::span<const int64_t> ids) const {
    BruteForce some;
    for (const int64_t id : ids) some.faces_.insert(faces_.lower_bound(id), faces_.upper_bound(id));
    return some;
  }

  std::map<int64_t, double> scores(std::span<const float> query) const {
    const auto dot = [](std::span<const float> a, std::span<const float> b) {
      return std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus{}, std::multiplies<double>{});
    };
    std::map<int64_t, double> best;
    for (const auto& [id, face] : faces_) {
      double& score = best.try_emplace(id, -1).first->second;
      score = std::max(score, dot(query, face) / std::sqrt(dot(query, query) * dot(face, face)));
    }
    return best;
  }

  /// Each place must hold the right score, and an id that has it.
  void check(std::span<const float> query, std::span<const float> found_scores,
             std::span<const int64_t> found_ids) const {
    std::map<int64_t, double> by_id = scores(query);
    std::vector<double> sorted;
    sorted.reserve(by_id.size());
    for (const auto& entry : by_id) sorted.push_back(entry.second);
    std::ranges::sort(sorted, std::greater{});
    for (size_t place = 0; place < found_ids.size(); ++place) {
      if (place >= sorted.size()) {
        ASSERT_EQ(found_ids[place], Index::kNoId);
        ASSERT_EQ(found_scores[place], -INFINITY);
        continue;
      }
      ASSERT_NEAR(found_scores[place], sorted[place], 1e-6) << "place " << place;
      const auto entry = by_id.extract(found_ids[place]);
      ASSERT_FALSE(entry.empty()) << "an unknown or repeated id at place " << place;
      ASSERT_NEAR(found_scores[place], entry.mapped(), 1e-6) << "place " << place;
    }
  }

 private:
  std::multimap<int64_t, std::vector<float>> faces_;
};

inline void check_search(const Index& index, const BruteForce& truth, std::span<const float> queries, size_t k,
                         const SearchOptions& options = {}) {
  const size_t rows = queries.size() / index.dim();
  std::vector<float> scores(rows * k);
  std::vector<int64_t> ids(rows * k);
  index.search(queries, scores, ids, options);
  for (size_t row = 0; row < rows; ++row) {
    truth.check(queries.subspan(row * index.dim(), index.dim()), {&scores[row * k], k}, {&ids[row * k], k});
  }
}

}  // namespace l1face::test
