#include "engine/gallery/gallery.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include "engine/core/files.h"
#include "engine/gallery/person_name.h"
#include "engine/gallery/sqlite.h"

namespace l1face {
namespace {
namespace fs = std::filesystem;
using sqlite::Database;
using sqlite::Statement;
using sqlite::Transaction;

static_assert(std::endian::native == std::endian::little, "blobs hold little-endian floats as they are in memory");
static_assert(sizeof(Landmarks) == 10 * sizeof(float));

constexpr sqlite::Format kFormat{"gallery", 0x4c314647 /* "L1FG" */, Gallery::kFormatVersion};

// Crops have a table of their own, so that loading the vectors never reads them.
constexpr const char* kSchema = R"(
CREATE TABLE embedder (name TEXT NOT NULL, sha256 TEXT NOT NULL, dim INTEGER NOT NULL);
CREATE TABLE people (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE);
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

constexpr size_t kRowsPerBatch = 16'384;
constexpr uintmax_t kWholeCheckBytes = 256 << 20;

bool is_absent(const fs::path& file) {
  std::error_code ignored;
  return fs::symlink_status(file, ignored).type() == fs::file_type::not_found;
}

bool is_usable_dim(size_t dim) { return dim >= Index::kMinDim && dim <= Index::kMaxDim; }

template <class Values>
sqlite::Blob as_blob(const Values& values) {
  return std::as_bytes(std::span(values));
}

template <class T>
void copy_blob(const Database& database, sqlite::Blob blob, std::span<T> values) {
  if (blob.size() != values.size_bytes()) throw database.damaged("a template has the wrong size");
  std::memcpy(values.data(), blob.data(), blob.size());
}

void validate(const Template& face, size_t dim) {
  if (face.vector.size() != dim) {
    throw Error(Errc::dimension_mismatch,
                fmt::format("a template has {} values, but the gallery's have {}", face.vector.size(), dim));
  }
  if (!std::isnormal(std::inner_product(face.vector.begin(), face.vector.end(), face.vector.begin(), 0.0F))) {
    throw Error(Errc::invalid_argument, "a template's values must be finite and not all zero");
  }
  if (face.source.empty()) throw Error(Errc::invalid_argument, "a template needs a source");
}

/// Writing to a damaged file could spread the damage. In a large one, the crops would take too long to read.
void check_before_writing(Database& database) {
  if (require_file(database.file()) <= kWholeCheckBytes) return database.check_pages();
  database.check_pages("people");
  database.check_pages("templates");
}

int64_t find_or_add_person(Database& database, std::string_view name) {
  Statement find(database, "SELECT id FROM people WHERE name = ?");
  if (find.with(name).next()) return find.integer(0);
  Statement(database, "INSERT INTO people (name) VALUES (?)").with(name).run();
  return database.integer("SELECT last_insert_rowid()");
}

}  // namespace

Gallery::Gallery(const fs::path& file) : database_(std::make_unique<Database>(file, kFormat)) {
  Statement row(*database_, "SELECT name, sha256, dim FROM embedder");
  if (!row.next() || !is_usable_dim(row.integer(2))) throw database_->damaged("it names no embedder");
  embedder_ = {std::string(row.text(0)), std::string(row.text(1)), static_cast<size_t>(row.integer(2))};
}

Gallery::Gallery(Gallery&&) noexcept = default;
Gallery& Gallery::operator=(Gallery&&) noexcept = default;
Gallery::~Gallery() = default;

std::optional<Gallery> Gallery::open(const fs::path& file) {
  if (is_absent(file)) return std::nullopt;
  return Gallery(file);
}

Gallery Gallery::open_or_create(const fs::path& file, const EmbedderId& embedder) {
  if (!is_usable_dim(embedder.dim)) {
    throw file_error(Errc::invalid_argument, file,
                     fmt::format("a gallery holds vectors of {} to {} values, not {}", Index::kMinDim, Index::kMaxDim,
                                 embedder.dim));
  }
  if (is_absent(file)) {
    Database::create(file, kFormat, [&](Database& database) {
      database.execute(kSchema);
      Statement(database, "INSERT INTO embedder VALUES (?, ?, ?)")
          .with(embedder.name, embedder.sha256, static_cast<int64_t>(embedder.dim))
          .run();
    });
  }
  Gallery gallery(file);
  gallery.require_embedder(embedder);
  check_before_writing(*gallery.database_);
  return gallery;
}

void Gallery::require_embedder(const EmbedderId& embedder) const {
  if (embedder.sha256 == embedder_.sha256 && embedder.dim == embedder_.dim) return;
  throw file_error(Errc::wrong_model, database_->file(),
                   fmt::format("its templates were made by the embedder of {} (SHA-256 {:.12}) and cannot be compared "
                               "with those of {} ({:.12}); use that pack, or another gallery",
                               embedder_.name, embedder_.sha256, embedder.name, embedder.sha256));
}

size_t Gallery::add(std::string_view name, std::span<const Template> templates) {
  const std::string stored_name = canonical_name(name);
  for (const Template& face : templates) validate(face, embedder_.dim);

  Transaction transaction(*database_, Transaction::Kind::write);
  const int64_t person = find_or_add_person(*database_, stored_name);
  Statement add_vector(*database_,
                       "INSERT INTO templates (person, source, vector) VALUES (?, ?, ?) ON CONFLICT DO NOTHING");
  Statement add_crop(*database_, "INSERT INTO crops VALUES (last_insert_rowid(), ?, ?)");
  Statement changes(*database_, "SELECT changes()");
  size_t added = 0;
  for (const Template& face : templates) {
    add_vector.with(person, face.source, as_blob(face.vector)).run();
    if (!changes.with().next() || changes.integer(0) == 0) continue;
    if (face.crop) add_crop.with(as_blob(face.crop->landmarks), as_blob(face.crop->jpeg)).run();
    ++added;
  }
  if (added > 0) transaction.commit();
  return added;
}

bool Gallery::has_source(std::string_view name, std::string_view source) const {
  return Statement(*database_, "SELECT 1 FROM people p JOIN templates ON person = p.id WHERE name = ? AND source = ?")
      .with(canonical_name(name), source)
      .next();
}

std::vector<Person> Gallery::people() const {
  Statement rows(*database_,
                 "SELECT id, name, (SELECT count(*) FROM templates WHERE person = p.id) FROM people p "
                 "ORDER BY name COLLATE NOCASE, name");
  std::vector<Person> people;
  while (rows.next()) {
    people.push_back({rows.integer(0), std::string(rows.text(1)), static_cast<size_t>(rows.integer(2))});
  }
  return people;
}

std::vector<Template> Gallery::templates(std::string_view name) const {
  Statement rows(*database_,
                 "SELECT vector, source, jpeg, landmarks FROM people p JOIN templates t ON person = p.id "
                 "LEFT JOIN crops ON template = t.id WHERE name = ? ORDER BY t.id");
  rows.with(canonical_name(name));
  std::vector<Template> templates;
  while (rows.next()) {
    Template face{std::vector<float>(embedder_.dim), std::string(rows.text(1))};
    copy_blob<float>(*database_, rows.blob(0), face.vector);
    if (!rows.is_null(2)) {
      face.crop = StoredCrop{std::string(rows.text(2))};
      copy_blob<Point>(*database_, rows.blob(3), face.crop->landmarks);
    }
    templates.push_back(std::move(face));
  }
  return templates;
}

Roster Gallery::roster() const {
  const size_t dim = embedder_.dim;
  Roster roster(dim);
  const Transaction snapshot(*database_, Transaction::Kind::read);
  roster.names.reserve(database_->integer("SELECT count(*) FROM people"));
  for (Statement people(*database_, "SELECT id, name FROM people NOT INDEXED"); people.next();) {
    roster.names.emplace(people.integer(0), people.text(1));
  }

  std::vector<int64_t> ids;
  std::vector<float> vectors;
  const auto flush = [&] {
    try {
      roster.add(ids, vectors);
    } catch (const Error&) {
      throw database_->damaged("a template has unusable values");
    }
    ids.clear();
    vectors.clear();
  };
  for (Statement rows(*database_, "SELECT person, vector FROM templates"); rows.next();) {
    ids.push_back(rows.integer(0));
    if (!roster.names.contains(ids.back())) throw database_->damaged("a template belongs to nobody");
    vectors.resize(vectors.size() + dim);
    copy_blob(*database_, rows.blob(1), std::span(vectors).last(dim));
    if (ids.size() == kRowsPerBatch) flush();
  }
  if (!ids.empty()) flush();
  return roster;
}

int64_t Gallery::revision() const { return database_->integer("PRAGMA data_version"); }

Roster load_roster(const fs::path& file, const EmbedderId& embedder) {
  const std::optional<Gallery> gallery = Gallery::open(file);
  if (!gallery) return Roster(embedder.dim);
  gallery->require_embedder(embedder);
  return gallery->roster();
}

}  // namespace l1face
