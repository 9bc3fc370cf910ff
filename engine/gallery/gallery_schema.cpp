#include "engine/gallery/gallery_schema.h"

#include <fmt/format.h>

#include <bit>

#include "engine/gallery/folded_text.h"
#include "models/pack_file.h"

namespace l1face {
namespace {

using sqlite::Statement;

static_assert(std::endian::native == std::endian::little, "blobs hold little-endian floats as they are in memory");
static_assert(sizeof(Landmarks) == 10 * sizeof(float));

/// In a larger file, the crops would take too long to check.
constexpr int64_t kWholeCheckBytes = 256 << 20;

// Crops have a table of their own, so that loading the vectors never reads them.
constexpr const char* kTemplateTables = R"(
CREATE TABLE embedder (name TEXT NOT NULL, sha256 TEXT NOT NULL, dim INTEGER NOT NULL);
CREATE TABLE templates (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
  source TEXT NOT NULL,
  vector BLOB NOT NULL,
  UNIQUE (person, source));
CREATE TABLE crops (
  template INTEGER PRIMARY KEY REFERENCES templates ON DELETE CASCADE,
  landmarks BLOB NOT NULL,
  jpeg BLOB NOT NULL);
)";

constexpr const char* kPeopleTables = R"(
CREATE TABLE people (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL,
  caseless TEXT NOT NULL,
  hidden INTEGER NOT NULL,
  UNIQUE (caseless, name));
CREATE TABLE ids (id INTEGER PRIMARY KEY, person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE, own INTEGER NOT NULL);
CREATE INDEX ids_by_person ON ids (person, own);
CREATE TABLE edition (value INTEGER NOT NULL);
INSERT INTO edition VALUES (random());
CREATE TABLE stores (
  id INTEGER,
  path BLOB,
  gallery BLOB NOT NULL,
  is_history INTEGER NOT NULL,
  pack BLOB NOT NULL,
  embedder TEXT NOT NULL,
  since INTEGER NOT NULL,
  PRIMARY KEY (id, path)) WITHOUT ROWID;
CREATE TABLE forgotten (number INTEGER PRIMARY KEY, event INTEGER NOT NULL, id INTEGER NOT NULL);
CREATE TABLE forgotten_names (digest INTEGER PRIMARY KEY);
)";

bool is_usable_dim(size_t dim) { return dim >= Index::kMinDim && dim <= Index::kMaxDim; }

void upgrade_gallery(sqlite::Upgrade& upgrade) {
  sqlite::Database& database = upgrade.database;
  if (upgrade.is_real) check_gallery_pages(database);
  const int64_t last_person = database.integer("SELECT seq FROM sqlite_sequence WHERE name = 'people'");
  upgrade.retire("people");
  upgrade.retire("hidden", "person");
  upgrade.retire("reserved", "name");
  upgrade.define(kPeopleTables);

  // Reserved names were those of people without a template.
  Statement add_person(database, "INSERT INTO people VALUES (?, ?, ?, ?)");
  int64_t next_person = last_person;
  Statement(database,
            "SELECT id, name, id IN old_hidden FROM old_people UNION ALL "
            "SELECT 0, name, 0 FROM old_reserved WHERE name NOT IN (SELECT name FROM old_people)")
      .for_each_row([&](const Statement& row) {
        const int64_t id = row.integer(0) != 0 ? row.integer(0) : ++next_person;
        add_person.with(id, row.text(1), caseless(row.text(1)), row.integer(2)).run();
      });

  std::vector<float> vector(read_embedder(database).dim);
  Statement add_id(database, "INSERT OR IGNORE INTO ids VALUES (?, ?, 1)");
  Statement(database, "SELECT person, vector FROM templates ORDER BY id").for_each_row([&](const Statement& row) {
    copy_blob<float>(database, row.blob(1), vector);
    add_id.with(checksum_of(vector), row.integer(0)).run();
  });
  Statement(database, "INSERT INTO ids SELECT ? + id, id, 1 FROM people WHERE id NOT IN (SELECT person FROM ids)")
      .with(new_lasting_id())
      .run();
}

}  // namespace

constinit const sqlite::Format kGalleryFormat{"gallery", 0x4c314647 /* "L1FG" */, 2, upgrade_gallery};

void create_gallery_tables(sqlite::Database& database, const EmbedderId& embedder) {
  database.execute(kPeopleTables);
  database.execute(kTemplateTables);
  write_embedder(database, embedder);
}

void write_embedder(sqlite::Database& database, const EmbedderId& embedder) {
  if (!is_usable_dim(embedder.dim)) {
    throw Error(Errc::invalid_argument, database.file(),
                fmt::format("a gallery holds vectors of {} to {} values, not {}", Index::kMinDim, Index::kMaxDim,
                            embedder.dim));
  }
  database.execute("DELETE FROM embedder");
  Statement(database, "INSERT INTO embedder VALUES (?, ?, ?)")
      .with(embedder.name, embedder.sha256, static_cast<int64_t>(embedder.dim))
      .run();
}

EmbedderId read_embedder(sqlite::Database& database) {
  Statement row(database, "SELECT name, sha256, dim FROM embedder");
  if (!row.next() || !is_usable_dim(row.integer(2))) throw database.damaged("it names no embedder");
  return {std::string(row.text(0)), embedder_hash_of(row.text(1)), static_cast<size_t>(row.integer(2))};
}

void check_gallery_pages(sqlite::Database& database, bool has_read_rows) {
  if (database.integer("PRAGMA page_count") * database.integer("PRAGMA page_size") <= kWholeCheckBytes)
    return database.check_pages();
  for (const std::string table : {"people", "templates"}) {
    // SQLite checks each page that it reads, and counts by the table's index.
    has_read_rows ? database.execute("SELECT count(*) FROM " + table) : database.check_pages(table);
  }
}

StoredCrop read_crop(const sqlite::Database& database, const Statement& row, int column) {
  StoredCrop crop{std::string(row.text(column))};
  copy_blob<Point>(database, row.blob(column + 1), crop.landmarks);
  return crop;
}

}  // namespace l1face
