// Large galleries, which lone queries search through axis codes.
#include <array>

#include "engine/match/query.h"
#include "simd/dispatch.h"
#include "tests/match/faces.h"
#include "tests/support/allocations.h"

namespace l1face::test {
namespace {

constexpr size_t kLarge = 17000;

/// Rows whose later values vary ever less, down to `last` times the first's spread.
std::vector<float> tapering_rows(std::mt19937& random, size_t rows, size_t dim, float lean, float last) {
  std::vector<float> values = random_rows(random, rows, dim, lean);
  for (size_t i = 0; i < dim; ++i) {
    const float spread = std::pow(last, static_cast<float>(i) / static_cast<float>(dim));
    for (size_t row = 0; row < rows; ++row) values[row * dim + i] *= spread;
  }
  return values;
}

TEST(AxisCodes, BoundEveryScoreWithAnyNumberOfSlices) {
  std::mt19937 random(1);
  for (const auto& [dim, lean, last] : {std::tuple{40, 0.0F, 1.0F}, {128, 2.2F, 1e-6F}, {200, 0.3F, 0.2F}}) {
    SCOPED_TRACE(dim);
    match::Store store(dim, simd::active_kernels());
    store.add(count_from(0, kLarge), tapering_rows(random, kLarge, dim, lean, last));
    // Unlike those that the axes were taken from: opposite to the centre, and wide where those are narrow.
    store.add(count_from(0, 24), random_rows(random, 24, dim, -lean));
    ASSERT_TRUE(store.basis().is_principal());
    AlignedVector<float> bounds(1024);
    const size_t first = store.size() - bounds.size();
    for (const size_t asked : {size_t{0}, first, store.size() - 2, store.size() - 1}) {
      const auto query = store.axis_codes().prepare(store.vector(asked));
      for (size_t slices = 1; slices <= match::kSlices; ++slices) {
        store.axis_codes().bound(query, slices, first, bounds);
        for (size_t i = 0; i < bounds.size(); ++i) {
          ASSERT_GE(bounds[i], store.kernels().dot(store.vector(asked), store.vector(first + i), store.width()));
        }
      }
    }
  }
}

TEST(AxisCodes, RuleOutNearlyAllOnHalfOfTheAxesIfTheOthersAreNarrow) {
  std::mt19937 random(2);
  match::Store store(128, simd::active_kernels());
  store.add(count_from(0, kLarge), tapering_rows(random, kLarge, 128, 0, 0.02F));
  const auto query = store.axis_codes().prepare(store.vector(0));
  AlignedVector<float> bounds(16384);
  store.axis_codes().bound(query, match::kSlices / 2, 0, bounds);
  EXPECT_LT(std::ranges::count_if(bounds, [](float bound) { return bound > 0.7F; }), bounds.size() / 100);
}

TEST(AxisCodes, GiveABruteForcesResultsAsFacesComeAndGo) {
  std::mt19937 random(3);
  for (const auto& [lean, last] : {std::pair{0.0F, 1.0F}, {2.2F, 0.05F}}) {
    constexpr size_t kDim = 48;
    Index index(kDim);
    BruteForce truth;
    std::vector<float> newest;
    const auto add = [&](int64_t first, std::vector<float> rows) {
      std::vector<int64_t> ids = count_from(first, rows.size() / kDim);
      for (int64_t& id : ids) id /= 2;
      index.add(ids, rows);
      truth.add(ids, rows);
      newest.assign(rows.end() - kDim, rows.end());
    };
    const auto check = [&] {
      for (const size_t k : {1, 10, 300}) check_search(index, truth, newest, k);
      check_search(index, truth, tapering_rows(random, 2, kDim, lean, last), 3);
    };
    add(0, tapering_rows(random, kLarge, kDim, lean, last));
    check();
    add(20000, random_rows(random, 333, kDim, 30));  // So alike that no bound tells them apart.
    check();
    const std::vector<int64_t> gone = count_from(100, 2000);
    index.remove(gone);
    for (const int64_t id : gone) truth.remove(id);
    check();
    add(30000, random_rows(random, kLarge, kDim, -1));  // The centre moves, and the axes are taken again.
    check();
  }
}

TEST(Index, FastModeLeavesNarrowAxesOutAndStillFindsAFace) {
  constexpr size_t kDim = 256;
  constexpr size_t kQueries = 300;
  std::mt19937 random(5);
  const std::vector<float> faces = tapering_rows(random, kLarge, kDim, 1, 0.2F);
  match::Store store(kDim, simd::active_kernels());
  store.add(count_from(0, kLarge), faces);
  EXPECT_EQ(8 * store.sign_code(match::Length::whole).bytes(), 160);
  std::vector<float> queries = tapering_rows(random, kQueries, kDim, 1, 0.2F);
  for (size_t i = 0; i < queries.size(); ++i) queries[i] += faces[faces.size() - queries.size() + i];
  std::vector<float> scores(kQueries);
  std::vector<int64_t> ids(kQueries);
  match::find_best(store, queries, scores, ids, {.mode = SearchMode::fast});
  EXPECT_EQ(ids, count_from(kLarge - kQueries, kQueries));
}

TEST(Index, FastModeFindsFacesInTwoClustersAndAnswersAnyQuery) {
  constexpr size_t kDim = 256;
  std::mt19937 random(6);
  std::vector<float> faces = random_rows(random, kLarge, kDim);
  for (size_t face = 0; face < kLarge; ++face) faces[face * kDim] += face % 2 == 0 ? 8 : -8;
  Index index(kDim);
  index.add(count_from(0, kLarge), faces);
  std::vector<float> queries = random_rows(random, 100, kDim);
  for (size_t i = 0; i < 50 * kDim; ++i) queries[i] += faces[i];
  std::vector<float> scores(100);
  std::vector<int64_t> ids(100);
  index.search(queries, scores, ids, {.mode = SearchMode::fast});
  EXPECT_TRUE(std::ranges::equal(std::span(ids).first(50), count_from(0, 50)));
  EXPECT_EQ(std::ranges::count(ids, Index::kNoId), 0);
}

TEST(AxisCodes, TakeAGalleryOfOneFace) {
  std::vector<float> faces(kLarge * 32, 1);
  faces.back() = 1.5F;
  Index index(32);
  BruteForce truth;
  index.add(count_from(0, kLarge), faces);
  truth.add(count_from(0, kLarge), faces);
  check_search(index, truth, std::span(faces).last(2 * 32), 2);
}

TEST(AxisCodes, AreSearchedWithoutAllocatingAndKeepAFaceWithin750Bytes) {
  std::mt19937 random(4);
  Index index(128);
  for (int part = 0; part < 33; ++part) index.add(count_from(1000 * part, 1000), random_rows(random, 1000, 128));
  EXPECT_GT(index.memory_bytes(), 700 * index.size());
  EXPECT_LE(index.memory_bytes(), 750 * index.size());
  const std::vector<float> query = random_rows(random, 1, 128);
  std::array<float, 10> scores{};
  std::array<int64_t, 10> ids{};
  const size_t before = allocations();
  index.search(query, scores, ids);
  EXPECT_EQ(allocations(), before);
  const std::vector<Match> above = index.search_above(query, scores.back());
  EXPECT_TRUE(std::ranges::equal(above, ids, {}, &Match::id));
}

}  // namespace
}  // namespace l1face::test
