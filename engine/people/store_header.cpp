#include "engine/people/store_header.h"

#include <fmt/format.h>
#include <l1face/index.h>

#include "models/pack_file.h"

namespace l1face {

StoreHeader header_of(sqlite::Database& store) {
  sqlite::Statement about(store, "SELECT name, sha256, dim, id FROM about");
  if (!about.next() || about.integer(2) < int64_t{Index::kMinDim} || about.integer(2) > int64_t{Index::kMaxDim})
    throw store.damaged("it names no embedder");
  return {{std::string(about.text(0)), embedder_hash_of(about.text(1)), static_cast<size_t>(about.integer(2))},
          about.integer(3)};
}

void set_embedder(sqlite::Database& store, const EmbedderId& embedder) {
  sqlite::Statement(store, "UPDATE about SET (name, sha256, dim) = (?, ?, ?)")
      .with(embedder.name, embedder.sha256, static_cast<int64_t>(embedder.dim))
      .run();
}

void require_embedder(sqlite::Database& store, const EmbedderId& embedder) {
  const EmbedderId stored = header_of(store).embedder;
  if (stored.sha256 == embedder.sha256 && stored.dim == embedder.dim) return;
  throw Error(Errc::wrong_model, store.file(),
              fmt::format("its faces were embedded with {}, not {}; use that pack, or migrate it with the gallery",
                          stored.name, embedder.name));
}

}  // namespace l1face
