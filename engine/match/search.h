// The searches, over part of a store. They take their scratch memory from the stack.
#pragma once

#include "engine/match/filter.h"
#include "engine/match/ranking.h"

namespace l1face::match {

/// Queries that go through the gallery together, so that each tile is read once for all of them.
struct Batch {
  static constexpr size_t kMaxQueries = 128;
  static constexpr size_t kMaxValues = kMaxQueries * 128;

  const Store& store;
  const Filter& filter;
  const float* queries;  ///< Unit rows of the store's width, kMaxValues in all at most.
  std::span<Ranking> rankings;
  /// Places in the store or, if it has them, in the filter's faces.
  size_t first_face;  ///< A multiple of kPartFaces.
  size_t end_face;    ///< The same, or the end.
  size_t tile_bytes;

  const float* query(size_t q) const { return queries + q * store.width(); }
  Batch only(size_t q) const { return {store, filter, query(q), rankings.subspan(q, 1), first_face, end_face, 0}; }
  Batch over(size_t first, size_t end) const { return {store, filter, queries, rankings, first, end, tile_bytes}; }

  /// Offers a face to a query's ranking with its float score.
  void offer(size_t q, size_t face) const {
    if (filter.ids && !filter.ids->contains(store.id(face))) return;
    rankings[q].offer({store.id(face), store.kernels().dot(query(q), store.vector(face), store.width())});
  }
};

inline constexpr size_t kPartFaces = 128;

/// Exact, and the fastest way for a batch or a small gallery.
void search_bytes(const Batch& batch);
/// Exact, for one query. These two take no filter that has `faces`.
void search_axis_codes(const Batch& batch, const AxisCodes& codes);
void search_fast(const Batch& batch);

}  // namespace l1face::match
