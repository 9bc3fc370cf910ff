// The tables of a gallery, as docs/formats.md describes them, and the way from its first version.
#pragma once

#include "engine/gallery/gallery_database.h"
#include "engine/storage/sqlite.h"

namespace l1face {

extern const sqlite::Format kGalleryFormat;

/// Renaming draws these bits of the edition afresh. Any other change but an addition draws them all.
inline constexpr int64_t kEditionOfNames = 0xFFFF'FFFF;

void create_gallery_tables(sqlite::Database& database, const EmbedderId& embedder);

/// Both throw for a size that no vector may have.
void write_embedder(sqlite::Database& database, const EmbedderId& embedder);
EmbedderId read_embedder(sqlite::Database& database);

/// Throws if a page is damaged, since writing could spread that. In a large file, the rows of people and templates are
/// not read again if this connection has read them all.
void check_gallery_pages(sqlite::Database& database, bool has_read_rows = false);

/// Throws if the blob is of another size.
template <class T>
void copy_blob(const sqlite::Database& database, sqlite::Blob blob, std::span<T> values) {
  if (blob.size() != values.size_bytes()) throw database.damaged("a stored face has the wrong size");
  std::ranges::copy(blob, std::as_writable_bytes(values).begin());
}

/// From the columns jpeg and landmarks, which start at `column`.
StoredCrop read_crop(const sqlite::Database& database, const sqlite::Statement& row, int column);

}  // namespace l1face
