#include "tests/match/faces.h"
#include "tests/support/allocations.h"
#include "tests/support/support.h"

namespace l1face::test {
namespace {

void check_search(const Index& index, const BruteForce& truth, std::span<const float> queries, size_t k) {
  const size_t rows = queries.size() / index.dim();
  std::vector<float> scores(rows * k);
  std::vector<int64_t> ids(rows * k);
  index.search(queries, scores, ids);
  for (size_t row = 0; row < rows; ++row) {
    truth.check(queries.subspan(row * index.dim(), index.dim()), {&scores[row * k], k}, {&ids[row * k], k});
  }
}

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

TEST(Index, ASearchAllocatesNothing) {
  std::mt19937 random(1);
  Index index(128);
  index.add(count_from(0, 3000), random_rows(random, 3000, 128));
  const std::vector<float> queries = random_rows(random, 200, 128);
  std::vector<float> scores(2000);
  std::vector<int64_t> ids(2000);
  const size_t before = allocations();
  index.search(queries, scores, ids);
  EXPECT_EQ(allocations(), before);
}

}  // namespace
}  // namespace l1face::test
