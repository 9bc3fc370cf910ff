#include <l1face/index.h>

#include <algorithm>

#include "engine/match/fair_mutex.h"
#include "engine/match/index_file.h"
#include "engine/match/query.h"
#include "simd/dispatch.h"

namespace l1face {
using std::to_string;

struct Index::State {
  explicit State(size_t dim) : store(dim, simd::active_kernels()) {}

  match::Store store;
  match::FairMutex mutex;
};

Index::Index(size_t dim) {
  if (dim < kMinDim || dim > kMaxDim) {
    throw Error(Errc::invalid_argument, "an index holds " + to_string(kMinDim) + " to " + to_string(kMaxDim) +
                                            " dimensions, not " + to_string(dim));
  }
  state_ = std::make_unique<State>(dim);
}

Index::Index(Index&&) noexcept = default;
Index& Index::operator=(Index&&) noexcept = default;
Index::~Index() = default;

size_t Index::dim() const noexcept { return state_->store.dim(); }

size_t Index::size() const {
  const std::shared_lock lock(state_->mutex);
  return state_->store.size();
}

size_t Index::memory_bytes() const {
  const std::shared_lock lock(state_->mutex);
  return state_->store.memory_bytes();
}

void Index::add(std::span<const int64_t> ids, std::span<const float> vectors) {
  if (vectors.size() != ids.size() * dim()) {
    throw Error(Errc::dimension_mismatch, "got " + to_string(vectors.size()) + " values for " + to_string(ids.size()) +
                                              " ids, but each id needs " + to_string(dim()));
  }
  if (std::ranges::count(ids, kNoId) != 0)
    throw Error(Errc::invalid_argument, "-1 stands for no result, so it cannot be an id");
  const std::lock_guard lock(state_->mutex);
  state_->store.add(ids, vectors);
}

size_t Index::remove(std::span<const int64_t> ids) {
  std::vector<int64_t> sorted(ids.begin(), ids.end());
  std::ranges::sort(sorted);
  const std::lock_guard lock(state_->mutex);
  match::Store& store = state_->store;
  const size_t before = store.size();
  for (size_t face = before; face-- > 0;) {
    if (std::ranges::binary_search(sorted, store.id(face))) store.erase(face);
  }
  return before - store.size();
}

void Index::search(std::span<const float> queries, std::span<float> scores, std::span<int64_t> ids,
                   const SearchOptions& options) const {
  const std::shared_lock lock(state_->mutex);
  match::find_best(state_->store, queries, scores, ids, options);
}

std::vector<Match> Index::search_above(std::span<const float> query, float min_score) const {
  const std::shared_lock lock(state_->mutex);
  return match::find_above(state_->store, query, min_score);
}

std::vector<float> Index::row(size_t number) const {
  const std::shared_lock lock(state_->mutex);
  return {state_->store.vector(number), state_->store.vector(number) + dim()};
}

void Index::save(const std::filesystem::path& file) const {
  const std::shared_lock lock(state_->mutex);
  match::write_index_file(file, state_->store);
}

Index Index::load(const std::filesystem::path& file) {
  match::IndexFileReader reader(file);
  Index index(reader.dim());
  reader.read_into(index.state_->store);
  return index;
}

}  // namespace l1face
