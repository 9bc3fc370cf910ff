#include <l1face/index.h>

#include <algorithm>

#include "engine/capi/boundary.h"

using namespace l1face;
using namespace l1face::capi;

struct l1face_index {
  Index index;
};

static_assert(Index::kNoId == L1FACE_NO_ID && static_cast<int>(SearchMode::fast) == L1FACE_SEARCH_FAST);

l1face_status l1face_index_create(size_t dim, l1face_index** index) {
  return create(index, [&] { return Index(dim); });
}

l1face_status l1face_index_load(const char* file, l1face_index** index) {
  return create(index, [&] { return Index::load(given(file, "file")); });
}

l1face_status l1face_index_save(const l1face_index* index, const char* file) {
  return guarded([&] { given(index, "index")->index.save(given(file, "file")); });
}

void l1face_index_destroy(l1face_index* index) { delete index; }
size_t l1face_index_dim(const l1face_index* index) { return index != nullptr ? index->index.dim() : 0; }
size_t l1face_index_size(const l1face_index* index) { return index != nullptr ? index->index.size() : 0; }

l1face_status l1face_index_add(l1face_index* index, const int64_t* ids, const float* vectors, size_t count) {
  return guarded([&] {
    Index& faces = given(index, "index")->index;
    faces.add(rows(ids, count, 1, "ids"), rows(vectors, count, faces.dim(), "vectors"));
  });
}

l1face_status l1face_index_remove(l1face_index* index, const int64_t* ids, size_t count, size_t* removed) {
  return guarded([&] {
    const size_t templates = given(index, "index")->index.remove(rows(ids, count, 1, "ids"));
    if (removed != nullptr) *removed = templates;
  });
}

l1face_status l1face_index_search(const l1face_index* index, const float* queries, size_t count, size_t k,
                                  l1face_search_mode mode, float* scores, int64_t* ids) {
  return guarded([&] {
    const Index& faces = given(index, "index")->index;
    faces.search(rows(queries, count, faces.dim(), "queries"), rows(scores, count, k, "scores"),
                 rows(ids, count, k, "ids"), {one_of(number_in(mode), SearchMode::fast, "search mode")});
  });
}

l1face_status l1face_index_search_above(const l1face_index* index, const float* query, float min_score, size_t capacity,
                                        float* scores, int64_t* ids, size_t* found) {
  return guarded([&] {
    const Index& faces = given(index, "index")->index;
    const std::vector<Match> matches = faces.search_above(rows(query, 1, faces.dim(), "query"), min_score);
    const std::span best = std::span(matches).first(std::min(capacity, matches.size()));
    std::ranges::transform(best, rows(scores, capacity, 1, "scores").begin(), &Match::score);
    std::ranges::transform(best, rows(ids, capacity, 1, "ids").begin(), &Match::id);
    *given(found, "found") = matches.size();
  });
}
