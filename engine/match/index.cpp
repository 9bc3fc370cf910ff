#include <l1face/index.h>

#include <algorithm>
#include <fstream>

#include "engine/core/files.h"
#include "engine/match/fair_mutex.h"
#include "engine/match/index_file.h"
#include "engine/match/query.h"
#include "simd/dispatch.h"

namespace l1face {
using std::to_string;

namespace {

void check_ids(std::span<const int64_t> ids) {
  if (std::ranges::count(ids, Index::kNoId) != 0)
    throw Error(Errc::invalid_argument, "-1 stands for no result, so it cannot be an id");
}

}  // namespace

struct Index::State {
  explicit State(match::Store faces) : store(std::move(faces)) {}

  /// For a reader that looks ids up. The first one makes the table.
  std::shared_lock<match::FairMutex> lock_with_id_table() {
    if (std::shared_lock lock(mutex); store.has_id_table()) return lock;
    {
      const std::lock_guard lock(mutex);
      store.make_id_table();
    }
    return std::shared_lock(mutex);
  }

  match::Store store;
  match::FairMutex mutex;
};

Index::Index(std::unique_ptr<State> state) : state_(std::move(state)) {}

Index::Index(size_t dim) {
  if (dim < kMinDim || dim > kMaxDim) {
    throw Error(Errc::invalid_argument, "an index holds " + to_string(kMinDim) + " to " + to_string(kMaxDim) +
                                            " dimensions, not " + to_string(dim));
  }
  state_ = std::make_unique<State>(match::Store(dim, simd::active_kernels()));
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
  check_ids(ids);
  const std::lock_guard lock(state_->mutex);
  state_->store.add(ids, vectors);
}

size_t Index::remove(std::span<const int64_t> ids) {
  const std::lock_guard lock(state_->mutex);
  return state_->store.remove(ids);
}

size_t Index::replace(int64_t id, std::span<const float> vectors) {
  if (vectors.size() % dim() != 0) {
    throw Error(Errc::dimension_mismatch,
                "got " + to_string(vectors.size()) + " values, but each vector needs " + to_string(dim()));
  }
  check_ids({&id, 1});
  const std::lock_guard lock(state_->mutex);
  state_->store.make_id_table();
  return state_->store.replace(id, vectors);
}

std::vector<int64_t> Index::ids() const {
  std::shared_lock lock(state_->mutex);
  std::vector<int64_t> all(state_->store.ids().begin(), state_->store.ids().end());
  lock.unlock();
  if (!std::ranges::is_sorted(all)) std::ranges::sort(all);
  all.erase(std::ranges::unique(all).begin(), all.end());
  return all;
}

std::vector<float> Index::vectors(int64_t id) const {
  const std::shared_lock lock = state_->lock_with_id_table();
  const match::Store& store = state_->store;
  std::vector<uint32_t> faces = store.faces_of({&id, 1});
  std::ranges::sort(faces);
  std::vector<float> rows;
  for (const uint32_t face : faces) rows.insert(rows.end(), store.vector(face), store.vector(face) + dim());
  return rows;
}

void Index::search(std::span<const float> queries, std::span<float> scores, std::span<int64_t> ids,
                   const SearchOptions& options) const {
  const std::shared_lock lock = options.among ? state_->lock_with_id_table() : std::shared_lock(state_->mutex);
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
  AtomicFile output(file, AtomicFile::kOwnerOnly);
  {
    const std::shared_lock lock(state_->mutex);
    match::IndexFile::write(state_->store, [&](std::string_view bytes) { output.write(bytes); });
  }
  output.commit();
}

Index Index::load(const std::filesystem::path& file) {
  const uintmax_t size = require_file(file);
  std::ifstream stream(file, std::ios::binary);
  const auto read = [&](std::span<char> bytes) {
    if (!stream.read(bytes.data(), std::ssize(bytes))) throw system_error(file, "cannot read");
  };
  return Index(std::make_unique<State>(about_file(file, [&] { return match::IndexFile::read(read, size); })));
}

std::string Index::to_bytes() const {
  const std::shared_lock lock(state_->mutex);
  std::string all;
  all.reserve(state_->store.memory_bytes() + (size_t{1} << 16));
  match::IndexFile::write(state_->store, [&](std::string_view bytes) { all += bytes; });
  return all;
}

Index Index::from_bytes(std::string_view bytes) {
  const auto read = [&](std::span<char> some) { bytes.remove_prefix(bytes.copy(some.data(), some.size())); };
  return Index(std::make_unique<State>(match::IndexFile::read(read, bytes.size())));
}

}  // namespace l1face
