#include <thread>

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

#include "engine/core/files.h"
#include "tests/match/faces.h"
#include "tests/support/allocations.h"
#include "tests/support/support.h"

namespace l1face::test {
namespace {

TEST(Index, EqualsABruteForceAsItGrows) {
  std::mt19937 random(1);
  for (const size_t dim : {32, 33, 128, 500, 2048}) {
    for (const float lean : {0.0F, 2.2F}) {
      Index index(dim);
      BruteForce truth;
      for (const size_t rows : {0, 1, 1, 29, 1, 1, 400}) {
        SCOPED_TRACE(testing::Message() << "dim " << dim << ", lean " << lean << ", size " << truth.size() + rows);
        std::vector<int64_t> ids(rows);
        for (int64_t& id : ids) id = static_cast<int64_t>(random() % 200);
        const std::vector<float> vectors = random_rows(random, rows, dim, lean);
        index.add(ids, vectors);
        truth.add(ids, vectors);
        check_search(index, truth, random_rows(random, 1, dim, lean), 1);
        check_search(index, truth, random_rows(random, 11, dim, lean), 5);
      }
    }
  }
}

TEST(Index, EqualsABruteForceOverRandomAddsAndRemoves) {
  static unsigned seed = 1;  // Each --gtest_repeat takes the next.
  SCOPED_TRACE(++seed);
  std::mt19937 random(seed);
  const size_t dim = 32 + random() % 150;
  Index index(dim);
  BruteForce truth;
  for (int step = 0; step < 400; ++step) {
    SCOPED_TRACE(step);
    const std::vector ids(random() % 5, static_cast<int64_t>(random() % 60) * 2 - 10);
    if (step > 50 && random() % 4 == 0) {  // From here on, ids are found through their table.
      const int64_t id = static_cast<int64_t>(random() % 60) * 2 - 10;
      const std::vector<float> vectors = random_rows(random, ids.size(), dim);
      ASSERT_EQ(index.replace(id, vectors), truth.remove(id));
      truth.add(std::vector(ids.size(), id), vectors);
      ASSERT_EQ(index.vectors(id).size(), vectors.size());
    } else if (random() % 3 == 0 || step > 300) {
      ASSERT_EQ(index.remove(ids), ids.empty() ? 0 : truth.remove(ids[0]));
    } else {
      const std::vector<float> vectors = random_rows(random, ids.size(), dim, static_cast<float>(step % 7) - 2);
      index.add(ids, vectors);
      truth.add(ids, vectors);
    }
    ASSERT_EQ(index.size(), truth.size());
    check_search(index, truth, random_rows(random, 2, dim), 1 + random() % 70);
  }
}

TEST(Index, AFilterOfAnySizeGivesTheBestOfThoseThatItLeaves) {
  std::mt19937 random(2);
  for (const auto& [faces, spacing] : {std::pair{900, int64_t{1}}, {17000, int64_t{1} << 40}}) {
    const auto any_ids = [&, step = 2 * spacing](size_t count, size_t range) {
      std::vector<int64_t> ids(count);
      for (int64_t& id : ids) id = (static_cast<int64_t>(random() % range) - 50) * step;
      return ids;
    };
    Index index(32);
    BruteForce truth;
    const std::vector<int64_t> people = any_ids(faces, faces / 2);
    const std::vector<float> vectors = random_rows(random, faces, 32, 0.5F);
    index.add(people, vectors);
    truth.add(people, vectors);
    for (const int count : {0, 1, 7, faces / 30, faces / 2}) {
      std::vector<int64_t> among = any_ids(count, faces);  // Some are repeated, and half are nobody's.
      if (count == 7) among.insert(among.end(), {Index::kNoId, INT64_MIN, INT64_MAX});
      const BruteForce left = truth.among(among);
      for (const auto& [rows, k] : {std::pair{1, 3}, {3, 40}, {20, 2}}) {
        SCOPED_TRACE(testing::Message() << count << " ids, " << rows << " rows");
        check_search(index, left, random_rows(random, rows, 32, 0.5F), k, {.threads = 2, .among = among});
      }
    }
  }
}

TEST(Index, ListsItsIdsAndReplacesAnIdsVectorsWholeOrNotAtAll) {
  Index index(32);
  std::vector<float> rows(3 * 32);
  rows[0] = rows[32 + 1] = rows[64 + 2] = 1;
  index.add(std::vector<int64_t>{9, -4, 9}, rows);
  EXPECT_THAT(index.ids(), testing::ElementsAre(-4, 9));
  EXPECT_THAT(index.vectors(5), testing::IsEmpty());
  const std::vector<float> before = index.vectors(9);
  EXPECT_THAT(std::tuple(before.size(), before[0], before[32 + 2]), testing::FieldsAre(64, 1, 1));

  EXPECT_THAT([&] { index.replace(9, std::vector(32, 0.0F)); }, FailsWith(Errc::invalid_argument, "all zeros"));
  EXPECT_THAT([&] { index.replace(9, std::vector(33, 1.0F)); }, FailsWith(Errc::dimension_mismatch, "needs 32"));
  EXPECT_THAT([&] { index.replace(-1, rows); }, FailsWith(Errc::invalid_argument, "-1"));
  EXPECT_EQ(index.vectors(9), before);
  EXPECT_EQ(index.replace(-4, before), 1);
  EXPECT_EQ(index.replace(9, {}), 2);
  EXPECT_THAT(index.ids(), testing::ElementsAre(-4));
  EXPECT_THAT(index.vectors(-4), testing::UnorderedElementsAreArray(before));
}

TEST(Index, TheBoundHoldsWhereRoundingIsAtItsWorst) {
  // One large value makes a face's steps coarse. All of its others round to zero, and all lie along the query.
  constexpr size_t kDim = 128;
  std::vector<float> vectors;
  for (size_t face = 0; face < 300; ++face) {
    for (const float sign : {1.0F, -1.0F}) {  // Pairs keep the centre at zero.
      vectors.push_back(sign);
      vectors.insert(vectors.end(), kDim - 1, sign * 0.0039F * static_cast<float>(face) / 300);
    }
  }
  Index index(kDim);
  BruteForce truth;
  index.add(count_from(0, 600), vectors);
  truth.add(count_from(0, 600), vectors);
  std::vector<float> query(kDim, 1);
  query[0] = 0;
  check_search(index, truth, query, 3);
  check_search(index, truth, std::span(vectors).last(9 * kDim), 3);
}

TEST(Index, TakesAnyLengthAndGivesTiesToTheLowerId) {
  Index index(32);
  for (const auto& [id, value] : {std::pair{7, 1.0F}, {3, 0x1p100F}, {5, 0x1p-140F}}) {
    std::vector<float> vector(32);
    vector[4] = value;
    index.add(std::vector<int64_t>{id}, vector);
  }
  std::vector<float> scores(2);
  std::vector<int64_t> ids(2);
  index.search(std::vector(32, 3e38F), scores, ids);
  EXPECT_THAT(ids, testing::ElementsAre(3, 5));
  EXPECT_THAT(scores, testing::Each(testing::FloatEq(1 / std::sqrt(32.0F))));
}

TEST(Index, BadInputIsRefusedAndChangesNothing) {
  std::mt19937 random(1);
  Index index(64);
  BruteForce truth;
  const std::vector<float> good = random_rows(random, 3, 64);
  index.add(count_from(0, 3), good);
  truth.add(count_from(0, 3), good);
  std::vector<float> scores(3);
  std::vector<int64_t> ids(3);
  for (const auto& [value, cause] :
       {std::pair{NAN, " 2 holds NaN"}, {INFINITY, " 2 holds NaN or infinity"}, {0.0F, " 2 is all zeros"}}) {
    std::vector<float> bad = random_rows(random, 3, 64);
    std::fill(bad.end() - (value == 0 ? 64 : 1), bad.end(), value);
    EXPECT_THAT([&] { index.add(count_from(5, 3), bad); }, FailsWith(Errc::invalid_argument, cause));
    EXPECT_THAT([&] { index.search(bad, scores, ids); }, FailsWith(Errc::invalid_argument, cause));
  }
  EXPECT_THAT([&] { index.add(count_from(0, 2), good); }, FailsWith(Errc::dimension_mismatch, "needs 64"));
  EXPECT_THAT([&] { index.add(count_from(-1, 3), good); }, FailsWith(Errc::invalid_argument, "-1"));
  EXPECT_THAT([&] { index.search(std::vector(63, 1.0F), scores, ids); }, FailsWith(Errc::dimension_mismatch, "got 63"));
  EXPECT_THAT([&] { index.search(good, scores, {}); }, FailsWith(Errc::invalid_argument, "k places"));
  EXPECT_THAT([] { Index(31); }, FailsWith(Errc::invalid_argument, "32 to 2048"));
  check_search(index, truth, good, 4);
}

TEST(Index, FindsAllAboveAScore) {
  std::mt19937 random(3);
  Index index(32);
  BruteForce truth;
  for (int round = 0; round < 3; ++round) {
    const std::vector<float> vectors = random_rows(random, 500, 32);
    index.add(count_from(0, 500), vectors);
    truth.add(count_from(0, 500), vectors);
  }
  const std::vector<float> query = random_rows(random, 1, 32);
  const size_t expected =
      std::ranges::count_if(truth.scores(query), [](const auto& entry) { return entry.second >= 0.25; });
  const std::vector<Match> found = index.search_above(query, 0.25F);
  ASSERT_EQ(found.size(), expected);
  ASSERT_GT(expected, 50);
  std::vector<float> scores(expected + 1);
  std::vector<int64_t> ids(expected + 1);
  index.search(query, scores, ids, {.min_score = 0.25F});
  EXPECT_EQ(ids.back(), Index::kNoId);
  for (size_t i = 0; i < expected; ++i) EXPECT_EQ(std::pair(found[i].id, found[i].score), std::pair(ids[i], scores[i]));
  truth.check(query, std::span(scores).first(expected), std::span(ids).first(expected));
}

TEST(Index, ThreadsAndTileSizesDoNotChangeResults) {
  std::mt19937 random(4);
  Index index(32);
  std::vector<int64_t> people(25001);
  for (int64_t& id : people) id = static_cast<int64_t>(random() % 300);
  index.add(people, random_rows(random, people.size(), 32));
  const std::vector<float> queries = random_rows(random, 19, 32);
  const auto results = [&](const SearchOptions& options, size_t k = 10) {
    std::pair found{std::vector<float>(19 * k), std::vector<int64_t>(19 * k)};
    index.search(queries, found.first, found.second, options);
    return found;
  };
  for (const size_t k : {10, 100, 400}) EXPECT_EQ(results({.threads = 3}, k), results({}, k));
  EXPECT_EQ(results({.tile_bytes = 1}), results({.tile_bytes = 1 << 30}));
}

TEST(Index, FastModeFindsOtherViewsOfAFace) {
  std::mt19937 random(5);
  for (const size_t dim : {48, 128, 200, 600}) {
    constexpr size_t kFaces = 17001;
    constexpr size_t kQueries = 200;
    const std::vector<float> faces = random_rows(random, kFaces, dim, 2);
    Index index(dim);
    for (size_t face = 0; face < kFaces; ++face)
      index.add(count_from(static_cast<int64_t>(face), 1), {&faces[face * dim], dim});
    index.remove(count_from(5000, 100));  // Moves the last faces, and their codes.
    std::vector<float> queries = random_rows(random, kQueries, dim, 2);
    for (size_t i = 0; i < queries.size(); ++i)
      queries[i] = 0.4F * queries[i] + 0.6F * faces[(kFaces - kQueries) * dim + i];
    std::vector<float> scores(kQueries);
    std::vector<int64_t> ids(kQueries);
    index.search(queries, scores, ids, {.mode = SearchMode::fast});
    std::vector<int64_t> exact_ids(kQueries);
    index.search(queries, scores, exact_ids);
    const size_t same =
        std::inner_product(ids.begin(), ids.end(), exact_ids.begin(), size_t{0}, std::plus{}, std::equal_to{});
    EXPECT_GE(same, kQueries * 99 / 100) << dim;
    EXPECT_EQ(ids.back(), kFaces - 1) << dim;
  }
}

TEST(Index, ASearchAllocatesNothingAndAFaceTakesAtMost700Bytes) {
  std::mt19937 random(1);
  Index index(128);
  for (int part = 0; part < 60; ++part) index.add(count_from(100 * part, 100), random_rows(random, 100, 128));
  EXPECT_LE(index.memory_bytes(), 700 * index.size());
  const std::vector<float> queries = random_rows(random, 130, 128);
  std::vector<float> scores(1300);
  std::vector<int64_t> ids(1300);
  const size_t before = allocations();
  for (const SearchMode mode : {SearchMode::exact, SearchMode::fast}) index.search(queries, scores, ids, {mode});
  EXPECT_EQ(allocations(), before);
}

TEST(Index, SearchesSeeEachAddWholeOrNotAtAll) {
  std::mt19937 random(6);
  Index index(32);
  const std::vector<float> query = random_rows(random, 1, 32);
  const auto search_until_stopped = [&](const std::stop_token& stop) {
    while (!stop.stop_requested()) ASSERT_EQ(index.search_above(query, -2).size() % 50, 0);
  };
  const std::array readers{std::jthread(search_until_stopped), std::jthread(search_until_stopped),
                           std::jthread(search_until_stopped)};
  for (int part = 0; part < 60; ++part) {
    index.add(count_from(50 * part, 50), random_rows(random, 50, 32));
    index.replace(50 * part, random_rows(random, 2, 32));
    if (part % 3 == 2) index.remove(count_from(50 * (part - 1), 50));
  }
  EXPECT_EQ(index.size(), 2040);
}

#ifndef _WIN32
TEST(Index, AForkedChildCanChangeOneThatOthersWereUsing) {
  std::mt19937 random(8);
  Index index(32);
  const std::vector<float> rows = random_rows(random, 2000, 32);
  index.add(count_from(0, 2000), rows);
  const auto row = std::span(rows).first(32);
  const std::jthread reader([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) index.search_above(row, -1);
  });
  const std::jthread writer([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) index.replace(5, row);
  });
  for (int round = 0; round < 40; ++round) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(20);
      _exit(index.replace(5, row) == 1 && index.size() == 2000 ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    ASSERT_EQ(status, 0);
  }
}
#endif

TEST(Index, ASavedOneLoadsBitForBitAndADamagedOneIsRefused) {
  std::mt19937 random(7);
  const TempDir dir;
  Index index(33);
  const std::vector<float> vectors = random_rows(random, 70, 33);
  index.add(count_from(1LL << 40, 70), vectors);
  index.save(dir / "a");
  const Index loaded = Index::load(dir / "a");
  loaded.save(dir / "b");
  const std::string bytes = read_file(dir / "a", 1 << 20);
  EXPECT_EQ(read_file(dir / "b", 1 << 20), bytes);
  BruteForce truth;
  truth.add(count_from(1LL << 40, 70), vectors);
  check_search(loaded, truth, random_rows(random, 3, 33), 70);

  const auto changed = [&](size_t at) {
    return std::string(bytes).replace(at, 1, 1, static_cast<char>(bytes[at] ^ 2));
  };
  const auto load = [&](const std::string& content) { return [&, content] { Index::load(dir.write("c", content)); }; };
  EXPECT_THAT(load("text"), FailsWith(Errc::bad_format, "/c: not a saved l1face index"));
  EXPECT_THAT(load(bytes.substr(0, 500)), FailsWith(Errc::bad_format, "cut short"));
  EXPECT_THAT(load(changed(9)), FailsWith(Errc::unsupported, "newer l1face"));
  EXPECT_THAT(load(changed(22)), FailsWith(Errc::bad_format, "damaged"));
  EXPECT_THAT(load(changed(1000)), FailsWith(Errc::bad_format, "damaged"));
}

}  // namespace
}  // namespace l1face::test
