#include <l1face/index.h>

#include <array>
#include <mutex>
#include <shared_mutex>

#include "engine/match/search.h"
#include "engine/match/unit_vector.h"
#include "simd/cpu.h"
#include "simd/dispatch.h"

namespace l1face {
using match::Batch;
using std::to_string;

struct Index::State {
  explicit State(size_t dim) : store(dim, simd::active_kernels().match) {}

  match::Store store;
  std::shared_mutex mutex;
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

void Index::add(std::span<const int64_t> ids, std::span<const float> vectors) {
  if (vectors.size() != ids.size() * dim())
    throw Error(Errc::dimension_mismatch, "each id needs " + to_string(dim()) + " values");
  const std::lock_guard lock(state_->mutex);
  state_->store.add(ids, vectors);
}

void Index::search(std::span<const float> queries, std::span<float> scores, std::span<int64_t> ids) const {
  const size_t rows = queries.size() / dim();
  if (queries.size() % dim() != 0)
    throw Error(Errc::dimension_mismatch, "each query needs " + to_string(dim()) + " values");
  if (rows == 0) return;
  const size_t k = ids.size() / rows;
  if (k == 0 || ids.size() != k * rows || scores.size() != ids.size()) {
    throw Error(Errc::invalid_argument, "scores and ids each need k places a query, with k at least 1");
  }
  const std::shared_lock lock(state_->mutex);
  const match::Store& store = state_->store;
  alignas(kCacheLine) std::array<float, Batch::kMaxValues> units;
  std::array<match::Ranking, Batch::kMaxQueries> rankings;
  const size_t most = std::min(Batch::kMaxQueries, Batch::kMaxValues / store.width());
  for (size_t first = 0; first < rows; first += most) {
    const size_t count = std::min(most, rows - first);
    for (size_t i = 0, row = first; i < count; ++i, ++row) {
      match::normalise(store.kernels(), queries.subspan(row * dim(), dim()), &units[i * store.width()], "query", row);
      rankings[i] = {&scores[row * k], &ids[row * k], k, -INFINITY};
    }
    search_exact(store, {units.data(), std::span(rankings).first(count), 0, store.size(), simd::cpu().l1_bytes / 2});
  }
}

}  // namespace l1face
