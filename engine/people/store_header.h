// How a scan index or a history says which store it is, and which embedder made its vectors.
#pragma once

#include "engine/gallery/gallery_database.h"

namespace l1face {

/// The first columns of a store's table `about`.
struct StoreHeader {
  EmbedderId embedder;
  int64_t id = 0;  ///< As in StoreLink.
};

StoreHeader header_of(sqlite::Database& store);
/// Call it within a write.
void set_embedder(sqlite::Database& store, const EmbedderId& embedder);
/// Throws Errc::wrong_model if the store has another.
void require_embedder(sqlite::Database& store, const EmbedderId& embedder);

}  // namespace l1face
