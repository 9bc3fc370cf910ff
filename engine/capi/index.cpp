#include <l1face/index.h>

#include <algorithm>

#include "engine/capi/boundary.h"

using namespace l1face;
using namespace l1face::capi;

struct l1face_index {
  Index index;
};

static_assert(Index::kNoId == L1FACE_NO_ID && static_cast<int>(SearchMode::fast) == L1FACE_SEARCH_FAST);

namespace {

/// Returns how many values there are.
template <class Value>
size_t copy_what_fits(const std::vector<Value>& values, std::span<Value> room) {
  std::copy_n(values.begin(), std::min(values.size(), room.size()), room.begin());
  return values.size();
}

void search_index(const l1face_index* index, const float* queries, size_t count, size_t k, int mode,
                  std::optional<std::span<const int64_t>> among, float* scores, int64_t* ids) {
  const Index& faces = given(index, "index")->index;
  faces.search(rows(queries, count, faces.dim(), "queries"), rows(scores, count, k, "scores"),
               rows(ids, count, k, "ids"), {.mode = one_of(mode, SearchMode::fast, "search mode"), .among = among});
}

}  // namespace

l1face_status l1face_index_create(size_t dim, l1face_index** index) {
  return create(index, [&] { return Index(dim); });
}

l1face_status l1face_index_load(const char* file, l1face_index** index) {
  return create(index, [&] { return Index::load(given(file, "file")); });
}

l1face_status l1face_index_save(const l1face_index* index, const char* file) {
  return guarded([&] { given(index, "index")->index.save(given(file, "file")); });
}

l1face_status l1face_index_to_bytes(const l1face_index* index, size_t capacity, void* bytes, size_t* size) {
  return guarded([&] {
    const std::string saved = given(index, "index")->index.to_bytes();
    *given(size, "size") = saved.size();
    if (saved.size() <= capacity) std::ranges::copy(saved, given(static_cast<char*>(bytes), "bytes"));
  });
}

l1face_status l1face_index_from_bytes(const void* bytes, size_t size, l1face_index** index) {
  return create(index, [&] { return Index::from_bytes({given(static_cast<const char*>(bytes), "bytes"), size}); });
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

l1face_status l1face_index_replace(l1face_index* index, int64_t id, const float* vectors, size_t count,
                                   size_t* removed) {
  return guarded([&] {
    Index& faces = given(index, "index")->index;
    const size_t templates = faces.replace(id, rows(vectors, count, faces.dim(), "vectors"));
    if (removed != nullptr) *removed = templates;
  });
}

l1face_status l1face_index_ids(const l1face_index* index, size_t capacity, int64_t* ids, size_t* found) {
  return guarded([&] {
    *given(found, "found") = copy_what_fits(given(index, "index")->index.ids(), rows(ids, capacity, 1, "ids"));
  });
}

l1face_status l1face_index_vectors(const l1face_index* index, int64_t id, size_t capacity, float* vectors,
                                   size_t* found) {
  return guarded([&] {
    const Index& faces = given(index, "index")->index;
    *given(found, "found") =
        copy_what_fits(faces.vectors(id), rows(vectors, capacity, faces.dim(), "vectors")) / faces.dim();
  });
}

l1face_status l1face_index_search(const l1face_index* index, const float* queries, size_t count, size_t k,
                                  l1face_search_mode mode, float* scores, int64_t* ids) {
  return guarded([&] { search_index(index, queries, count, k, number_in(mode), {}, scores, ids); });
}

l1face_status l1face_index_search_among(const l1face_index* index, const float* queries, size_t count, size_t k,
                                        l1face_search_mode mode, const int64_t* among, size_t among_count,
                                        float* scores, int64_t* ids) {
  return guarded([&] {
    search_index(index, queries, count, k, number_in(mode), rows(among, among_count, 1, "among"), scores, ids);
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
