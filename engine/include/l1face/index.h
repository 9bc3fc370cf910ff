// The in-memory face index: vectors in, the best ids out, by cosine.
//
//   l1face::Index index(128);
//   index.add(ids, vectors);             // one id a row; an id is a person and may repeat
//   index.search(query, scores, found);  // the best found.size() distinct ids
//
// Threads: every method may be called from any thread at any time. Searches run side by side; a change waits for
// those under way and is seen whole or not at all. A search takes about 256 KiB of stack.
#pragma once

#include <l1face/error.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace l1face {

enum class SearchMode {
  exact,  ///< What a brute force finds, with scores within 1e-6.
  fast,   ///< Scans short codes and re-ranks the best. Scores are exact, but a weak match may be missed.
};

struct SearchOptions {
  SearchMode mode = SearchMode::exact;
  /// More than one splits the gallery among as many new threads, which pays from about 100,000 faces on.
  int threads = 1;
  float min_score = -std::numeric_limits<float>::infinity();  ///< Ids that score less are left out.
  size_t tile_bytes = 0;  ///< How much of the gallery a batch of queries works on at once. 0: half of the L1 cache.
  /// If given, only these ids count, and none if it is empty. They may come in any order, and need not be in the index.
  std::optional<std::span<const int64_t>> among{};
};

struct Match {
  int64_t id = 0;
  float score = 0;
};

class Index {
 public:
  /// Fills the places of a result that the index has too few ids for. Their score is minus infinity.
  static constexpr int64_t kNoId = -1;
  static constexpr size_t kMinDim = 32;
  static constexpr size_t kMaxDim = 2048;

  explicit Index(size_t dim);
  Index(Index&&) noexcept;
  Index& operator=(Index&&) noexcept;
  ~Index();

  size_t dim() const noexcept;
  /// The number of templates.
  size_t size() const;
  size_t memory_bytes() const;

  /// Adds one template for each id, which may be any but kNoId. Rows need not have unit length.
  /// If any row is unusable, none is added.
  void add(std::span<const int64_t> ids, std::span<const float> vectors);
  /// Removes all templates of these ids, and returns how many there were.
  size_t remove(std::span<const int64_t> ids);
  /// Makes these rows an id's only templates, in one step, and returns how many it had. If any row is unusable, nothing
  /// changes.
  size_t replace(int64_t id, std::span<const float> vectors);

  /// Each id once, the lowest first.
  std::vector<int64_t> ids() const;
  /// An id's templates as unit rows, or none if it is not there. Until one is removed, the oldest come first.
  std::vector<float> vectors(int64_t id) const;

  /// Writes the best k distinct ids for each row of `queries`, best first, where k is ids.size() over the rows.
  /// An id scores as its best template does. On one thread, with k up to 32 and no `among`, it allocates nothing.
  void search(std::span<const float> queries, std::span<float> scores, std::span<int64_t> ids,
              const SearchOptions& options = {}) const;
  /// Every id that scores at least `min_score` against one query, best first. Always exact.
  std::vector<Match> search_above(std::span<const float> query, float min_score) const;

  /// Replaces `file` whole or not at all. Only its owner may read it.
  void save(const std::filesystem::path& file) const;
  static Index load(const std::filesystem::path& file);
  /// The same in memory.
  std::string to_bytes() const;
  static Index from_bytes(std::string_view bytes);

 private:
  friend class Roster;
  /// Until one is removed, templates lie in the order in which they came.
  std::vector<float> row(size_t number) const;

  struct State;
  explicit Index(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace l1face
