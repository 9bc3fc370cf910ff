// The in-memory face index: vectors in, the best ids out, by cosine.
//
//   l1face::Index index(128);
//   index.add(ids, vectors);             // one id a row; an id is a person and may repeat
//   index.search(query, scores, found);  // the best found.size() distinct ids
//
// Threads: every method may be called from any thread at any time. Searches run side by side; a change waits for
// those under way and is seen whole or not at all.
#pragma once

#include <l1face/error.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace l1face {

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

  /// Adds one template for each id. Rows need not have unit length. If any row is unusable, none is added.
  void add(std::span<const int64_t> ids, std::span<const float> vectors);

  /// Writes the best k distinct ids for each row of `queries`, best first, where k is ids.size() over the rows.
  void search(std::span<const float> queries, std::span<float> scores, std::span<int64_t> ids) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace l1face
