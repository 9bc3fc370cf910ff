// Large galleries, which are coded along their principal axes.
#include <array>

#include "engine/match/query.h"
#include "simd/dispatch.h"
#include "tests/match/faces.h"
#include "tests/match/saved.h"
#include "tests/support/allocations.h"
#include "tests/support/support.h"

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

match::AxisCodes::Query as_query(const match::Store& store, size_t face) {
  AlignedVector<float> offset(store.basis().axes());
  store.basis().project(store.vector(face), 1, offset.size(), offset.data());
  return store.codes().axes().value().prepare(store.vector(face), offset.data());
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
      const auto query = as_query(store, asked);
      for (size_t slices = 1; slices <= match::kSlices; ++slices) {
        store.codes().axes().value().bound(query, slices, first, bounds);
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
  const auto query = as_query(store, 0);
  AlignedVector<float> bounds(16384);
  store.codes().axes().value().bound(query, match::kSlices / 2, 0, bounds);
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
      std::vector<float> batch = tapering_rows(random, 10, kDim, lean, last);
      batch.insert(batch.end(), newest.begin(), newest.end());
      for (const size_t k : {1, 40}) check_search(index, truth, batch, k);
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

TEST(Heads, LoseNoFaceWhoseLikenessLiesInItsTail) {
  constexpr size_t kDim = 128;
  constexpr size_t kQueries = 16;
  std::mt19937 random(7);
  Index index(kDim);
  index.add(count_from(0, kLarge), tapering_rows(random, kLarge, kDim, 0.3F, 0.02F));
  // A decoy early on shares each query's wide axes, and lets it take a short head. Its match shares its narrow ones.
  std::vector<float> queries = tapering_rows(random, kQueries, kDim, 0.3F, 0.02F);
  std::vector<float> decoys = queries;
  std::vector<float> matches = random_rows(random, kQueries, kDim);
  for (size_t i = 0; i < queries.size(); ++i) {
    matches[i] *= i % kDim < 112 ? 0 : 1.8F;
    queries[i] += matches[i];
  }
  for (int64_t q = 0; q < int64_t{kQueries}; ++q) index.replace(q, {&decoys[q * kDim], kDim});
  index.add(count_from(kLarge, 3000), tapering_rows(random, 3000, kDim, 0.3F, 0.02F));
  index.add(count_from(-100, kQueries), matches);
  std::vector<float> scores(kQueries);
  std::vector<int64_t> ids(kQueries);
  for (const float min_score : {-1.0F, 0.6F}) {
    index.search(queries, scores, ids, {.min_score = min_score});
    EXPECT_EQ(ids, count_from(-100, kQueries));
  }
}

TEST(Index, ManyPlacesAreFilledEvenIfFewPeopleHoldTheBestFaces) {
  constexpr size_t kDim = 32;
  std::mt19937 random(8);
  std::vector<int64_t> people(kLarge);
  for (int64_t& id : people) id = static_cast<int64_t>(random() % 60);
  const std::vector<float> faces = random_rows(random, kLarge, kDim);
  Index index(kDim);
  BruteForce truth;
  index.add(people, faces);
  truth.add(people, faces);
  for (const size_t k : {33, 59, 70}) check_search(index, truth, random_rows(random, 5, kDim), k);
}

TEST(Index, ALargeOneIsSavedWithItsCodesAndNoTraceOfTheRemoved) {
  constexpr size_t kDim = 40;
  std::mt19937 random(9);
  const std::vector<float> faces = random_rows(random, kLarge, kDim, 1);
  Index index(kDim);
  BruteForce truth;
  index.add(count_from(0, kLarge), faces);
  truth.add(count_from(0, kLarge), faces);
  const std::string saved = index.to_bytes();
  const std::vector<float> queries = random_rows(random, 4, kDim, 1);
  Index loaded = Index::from_bytes(saved);
  EXPECT_TRUE(loaded.to_bytes() == saved);
  loaded.add(count_from(kLarge, 4), queries);
  EXPECT_THAT(loaded.search_above(std::span(queries).first(kDim), 0.999F), testing::SizeIs(1));
  loaded.remove(count_from(kLarge, 4));
  constexpr size_t kStatisticsEnd = 40 + kLarge * (8 + 4 * 48) + 8 * kDim;
  EXPECT_TRUE(loaded.to_bytes().substr(kStatisticsEnd, saved.size() - kStatisticsEnd - 8) ==
              saved.substr(kStatisticsEnd, saved.size() - kStatisticsEnd - 8));
  check_search(loaded, truth, queries, 3);

  std::string changed = saved;
  changed[changed.size() - 1000] ^= 1;
  EXPECT_THAT([&] { Index::from_bytes(changed); }, FailsWith(Errc::bad_format, "damaged"));
  EXPECT_THAT([&] { Index::from_bytes(saved.substr(0, saved.size() - 8)); }, FailsWith(Errc::bad_format, "cut short"));
  // Codes in another release's layout are passed over.
  ++changed[24];
  std::fill(changed.begin() + kStatisticsEnd, changed.end(), 'x');
  check_search(Index::from_bytes(with_right_checksum(changed)), truth, queries, 3);
}

TEST(Index, FastModeLeavesNarrowAxesOutAndStillFindsAFace) {
  constexpr size_t kDim = 256;
  constexpr size_t kQueries = 300;
  std::mt19937 random(5);
  const std::vector<float> faces = tapering_rows(random, kLarge, kDim, 1, 0.2F);
  match::Store store(kDim, simd::active_kernels());
  store.add(count_from(0, kLarge), faces);
  EXPECT_EQ(8 * store.codes().signs(match::Length::whole).coder.bytes(), 128);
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
