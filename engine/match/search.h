// The searches, over part of a store. They take their scratch memory from the stack.
#pragma once

#include "engine/match/ranking.h"
#include "engine/match/store.h"

namespace l1face::match {

/// Queries that go through the gallery together, so that each tile is read once for all of them.
struct Batch {
  static constexpr size_t kMaxQueries = 128;
  static constexpr size_t kMaxValues = kMaxQueries * 128;

  const float* queries;  ///< Unit rows of the store's width, kMaxValues in all at most.
  std::span<Ranking> rankings;
  size_t first_face;  ///< A multiple of kPartFaces.
  size_t end_face;    ///< The same, or the store's size.
  size_t tile_bytes;
};

inline constexpr size_t kPartFaces = 128;

/// Exact, and the fastest way for a batch or a small gallery.
void search_bytes(const Store& store, const Batch& batch);
/// Exact, for one query in a store that has axis codes.
void search_axis_codes(const Store& store, const Batch& batch);
void search_fast(const Store& store, const Batch& batch);

/// Offers a face to a query's ranking with its float score. Its id, a cache miss, is read only if it can enter.
inline void offer_face(const Store& store, const float* query, size_t face, Ranking& ranking) {
  const float score = store.kernels().dot(query, store.vector(face), store.width());
  if (score >= ranking.floor()) ranking.offer(score, store.id(face));
}

}  // namespace l1face::match
