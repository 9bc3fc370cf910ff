#include "engine/gallery/gallery_database.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <utility>

#include <l1face/person.h>
#include "engine/core/files.h"
#include "engine/core/vectors.h"
#include "engine/gallery/folded_text.h"
#include "engine/storage/sqlite.h"
#include "models/pack_file.h"

namespace l1face {
namespace {
namespace fs = std::filesystem;
using sqlite::as_blob;
using sqlite::Database;
using sqlite::Statement;
using sqlite::Transaction;

static_assert(std::endian::native == std::endian::little, "blobs hold little-endian floats as they are in memory");
static_assert(sizeof(Landmarks) == 10 * sizeof(float));

constexpr sqlite::Format kFormat{"gallery", 0x4c314647 /* "L1FG" */, GalleryDatabase::kFormatVersion};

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
constexpr int64_t kCropsPerBatch = 64;
constexpr int64_t kWholeCheckBytes = 256 << 20;

bool is_absent(const fs::path& file) {
  std::error_code ignored;
  return fs::symlink_status(file, ignored).type() == fs::file_type::not_found;
}

bool is_usable_dim(size_t dim) { return dim >= Index::kMinDim && dim <= Index::kMaxDim; }

void require_usable_dim(const fs::path& file, size_t dim) {
  if (is_usable_dim(dim)) return;
  throw Error(Errc::invalid_argument, file,
              fmt::format("a gallery holds vectors of {} to {} values, not {}", Index::kMinDim, Index::kMaxDim, dim));
}

void write_embedder(Database& database, const EmbedderId& embedder) {
  database.execute("DELETE FROM embedder");
  Statement(database, "INSERT INTO embedder VALUES (?, ?, ?)")
      .with(embedder.name, embedder.sha256, static_cast<int64_t>(embedder.dim))
      .run();
}

EmbedderId read_embedder(Database& database) {
  Statement row(database, "SELECT name, sha256, dim FROM embedder");
  if (!row.next() || !is_usable_dim(row.integer(2))) throw database.damaged("it names no embedder");
  return {std::string(row.text(0)), embedder_hash_of(row.text(1)), static_cast<size_t>(row.integer(2))};
}

template <class T>
void copy_blob(const Database& database, sqlite::Blob blob, std::span<T> values) {
  if (blob.size() != values.size_bytes()) throw database.damaged("a template has the wrong size");
  std::memcpy(values.data(), blob.data(), blob.size());
}

/// From the columns jpeg and landmarks, which start at `column`.
StoredCrop read_crop(const Database& database, const Statement& row, int column) {
  StoredCrop crop{std::string(row.text(column))};
  copy_blob<Point>(database, row.blob(column + 1), crop.landmarks);
  return crop;
}

/// From the columns vector, source, jpeg, landmarks and id.
Template read_template(const Database& database, const Statement& row, size_t dim) {
  Template face{std::vector<float>(dim), std::string(row.text(1)), {}, row.integer(4)};
  copy_blob<float>(database, row.blob(0), face.vector);
  if (!row.is_null(2)) face.crop = read_crop(database, row, 2);
  return face;
}

/// From the columns id, name and a count.
std::vector<Person> read_people(Statement& rows) {
  std::vector<Person> people;
  while (rows.next()) {
    people.push_back({rows.integer(0), std::string(rows.text(1)), static_cast<size_t>(rows.integer(2))});
  }
  return people;
}

void release_name(Database& database, std::string_view name) {
  if (database.has_table("reserved"))
    Statement(database, "DELETE FROM reserved WHERE name = ?").with(canonical_name(name)).run();
}

/// What someone who typed `name` probably meant, if anything.
std::string name_like(Database& database, std::string_view name) {
  const std::string typed = folded(name);
  std::string likeliest;
  for (Statement rows(database, "SELECT name FROM people ORDER BY name"); rows.next();) {
    const std::string other = folded(rows.text(0));
    if (other == typed) return std::string(rows.text(0));
    if (likeliest.empty() && differ_by_a_slip(other, typed)) likeliest = rows.text(0);
  }
  return likeliest;
}

void validate(std::span<const float> vector, size_t dim) {
  if (vector.size() != dim) {
    throw Error(Errc::dimension_mismatch,
                fmt::format("a template has {} values, but the gallery's have {}", vector.size(), dim));
  }
  if (!std::isnormal(dot(vector, vector))) {
    throw Error(Errc::invalid_argument, "a template's values must be finite and not all zero");
  }
}

void validate(const Template& face, size_t dim) {
  validate(face.vector, dim);
  if (face.source.empty()) throw Error(Errc::invalid_argument, "a template needs a source");
}

Additions insert_all(Database& database, size_t dim, const GalleryDatabase::Feed& feed) {
  Statement add_vector(database,
                       "INSERT INTO templates (person, source, vector) VALUES (?, ?, ?) ON CONFLICT DO NOTHING");
  Statement add_crop(database, "INSERT INTO crops VALUES (last_insert_rowid(), ?, ?)");
  Statement find_person(database, "SELECT id FROM people WHERE name = ?");
  Statement add_person(database, "INSERT INTO people (name) VALUES (?)");
  const auto find_or_add_person = [&](const std::string& name) {
    if (find_person.with(name).next()) return find_person.integer(0);
    add_person.with(name).run();
    return database.last_id();
  };
  Additions additions;
  std::optional<std::string> last_name;
  int64_t person = 0;
  feed([&](const std::string& name, const Template& face) {
    validate(face, dim);
    if (name != last_name) person = find_or_add_person(canonical_name(name));
    last_name = name;
    add_vector.with(person, face.source, as_blob(face.vector)).run();
    if (database.changes() == 0) {
      ++additions.repeated;
      return;
    }
    if (face.crop) add_crop.with(as_blob(face.crop->landmarks), as_blob(face.crop->jpeg)).run();
    ++additions.added;
  });
  return additions;
}

/// Adds to `vectors`, by template id, those of all crops after its last. Holds no lock of its own while it embeds.
void embed_later_crops(Database& database, const GalleryDatabase::EmbedCrops& embed,
                       std::map<int64_t, std::vector<float>>& vectors) {
  Statement rows(database, "SELECT template, jpeg, landmarks FROM crops WHERE template > ? ORDER BY template LIMIT ?");
  while (true) {
    std::vector<int64_t> ids;
    std::vector<StoredCrop> crops;
    for (rows.with(vectors.empty() ? int64_t{0} : vectors.rbegin()->first, kCropsPerBatch); rows.next();) {
      ids.push_back(rows.integer(0));
      crops.push_back(read_crop(database, rows, 1));
    }
    if (ids.empty()) return;
    std::vector<std::vector<float>> batch = embed(crops);
    for (size_t i = 0; i < ids.size(); ++i) vectors.emplace(ids[i], std::move(batch.at(i)));
  }
}

}  // namespace

GalleryDatabase::GalleryDatabase(std::unique_ptr<Database> database)
    : database_(std::move(database)), embedder_(read_embedder(*database_)) {}

GalleryDatabase::GalleryDatabase(GalleryDatabase&&) noexcept = default;
GalleryDatabase& GalleryDatabase::operator=(GalleryDatabase&&) noexcept = default;
GalleryDatabase::~GalleryDatabase() = default;

std::optional<GalleryDatabase> GalleryDatabase::open(const fs::path& file) {
  if (is_absent(file)) return std::nullopt;
  return GalleryDatabase(std::make_unique<Database>(file, kFormat));
}

GalleryDatabase GalleryDatabase::open_or_create(const fs::path& file, const EmbedderId& embedder) {
  create_if_absent(file, embedder, [](const Visitor& /*add*/) {});
  GalleryDatabase gallery(std::make_unique<Database>(file, kFormat));
  gallery.require_embedder(embedder);
  gallery.check_before_writing();
  return gallery;
}

std::optional<Additions> GalleryDatabase::create_if_absent(const fs::path& file, const EmbedderId& embedder,
                                                           const Feed& feed) {
  require_usable_dim(file, embedder.dim);
  Additions additions;
  const auto fill = [&](Database& database) {
    database.execute(kSchema);
    write_embedder(database, embedder);
    additions = insert_all(database, embedder.dim, feed);
  };
  if (!is_absent(file) || !Database::create(file, kFormat, fill)) return std::nullopt;
  return additions;
}

GalleryDatabase GalleryDatabase::in_memory(const EmbedderId& embedder) {
  auto database = std::make_unique<Database>(kFormat, sqlite::Scratch::memory);
  database->execute(kSchema);
  write_embedder(*database, embedder);
  return GalleryDatabase(std::move(database));
}

// Writing to a damaged file could spread the damage. In a large one, the crops would take too long to read.
void GalleryDatabase::check_before_writing() {
  if (is_checked_) return;
  if (database_->integer("PRAGMA page_count") * database_->integer("PRAGMA page_size") <= kWholeCheckBytes) {
    database_->check_pages();
  } else {
    database_->check_pages("people");
    database_->check_pages("templates");
  }
  is_checked_ = true;
}

const fs::path& GalleryDatabase::file() const { return database_->file(); }

void GalleryDatabase::require_embedder(const EmbedderId& embedder) const {
  require_same_embedder(file(), embedder_, embedder);
}

void GalleryDatabase::require_unmigrated() const {
  require_same_embedder(file(), read_embedder(*database_), embedder_);
}

size_t GalleryDatabase::add(std::string_view name, std::span<const Template> templates) {
  const std::string stored_name = canonical_name(name);
  const auto feed = [&](const Visitor& visit) {
    for (const Template& face : templates) visit(stored_name, face);
  };
  return add_all(feed).added;
}

Additions GalleryDatabase::add_all(const Feed& feed) {
  Transaction transaction(*database_, Transaction::Kind::write);
  check_before_writing();
  require_unmigrated();
  const Additions additions = insert_all(*database_, embedder_.dim, feed);
  if (additions.added > 0) transaction.commit();
  return additions;
}

bool GalleryDatabase::has_source(std::string_view name, std::string_view source) const {
  return Statement(*database_, "SELECT 1 FROM people p JOIN templates ON person = p.id WHERE name = ? AND source = ?")
      .with(canonical_name(name), source)
      .next();
}

void GalleryDatabase::rename(std::string_view name, std::string_view new_name) {
  const std::string stored_name = canonical_name(new_name);
  Transaction transaction(*database_, Transaction::Kind::write);
  check_before_writing();
  const int64_t id = person(name).id;
  if (Statement(*database_, "SELECT 1 FROM people WHERE name = ? AND id <> ?").with(stored_name, id).next()) {
    throw Error(Errc::invalid_argument, file(),
                fmt::format("\"{}\" is enrolled already; merge the two if they are one person", stored_name));
  }
  Statement(*database_, "UPDATE people SET name = ? WHERE id = ?").with(stored_name, id).run();
  release_name(*database_, name);
  transaction.commit();
}

void GalleryDatabase::merge(std::string_view name, std::string_view into) {
  Transaction transaction(*database_, Transaction::Kind::write);
  check_before_writing();
  const int64_t leaving = person(name).id;
  const int64_t staying = person(into).id;
  if (leaving == staying) throw Error(Errc::invalid_argument, file(), "merging takes two different names");
  Statement(*database_,
            "DELETE FROM templates WHERE person = ?2 AND id NOT IN (SELECT template FROM crops) "
            "AND source IN (SELECT source FROM templates WHERE person = ?1)")
      .with(leaving, staying)
      .run();
  Statement(*database_, "UPDATE OR IGNORE templates SET person = ?2 WHERE person = ?1").with(leaving, staying).run();
  Statement(*database_, "DELETE FROM people WHERE id = ?").with(leaving).run();
  release_name(*database_, name);
  transaction.commit();
}

void GalleryDatabase::forget(std::string_view name) {
  Transaction transaction(*database_, Transaction::Kind::write);
  check_before_writing();
  if (std::ranges::count(reserved_names(), canonical_name(name)) == 0)
    Statement(*database_, "DELETE FROM people WHERE id = ?").with(person(name).id).run();
  release_name(*database_, name);
  transaction.commit();
  wipe_traces("person");
}

std::string GalleryDatabase::remove_template(int64_t id) {
  std::string owner = owner_of(id);
  if (owner.empty()) throw unknown_template(file(), id);
  exchange([](const Visitor& /*add*/) {}, {&id, 1});
  return owner;
}

void GalleryDatabase::exchange(const Feed& feed, std::span<const int64_t> removed) {
  Transaction transaction(*database_, Transaction::Kind::write);
  check_before_writing();
  insert_all(*database_, embedder_.dim, feed);
  for (const int64_t id : removed) {
    const std::string owner = owner_of(id);
    Statement(*database_, "DELETE FROM templates WHERE id = ?").with(id).run();
    Statement(*database_,
              "DELETE FROM people WHERE name = ? AND NOT EXISTS (SELECT 1 FROM templates WHERE person = people.id)")
        .with(owner)
        .run();
  }
  transaction.commit();
  if (!removed.empty()) wipe_traces("template");
}

void GalleryDatabase::set_hidden(std::string_view name, bool hidden) {
  Transaction transaction(*database_, Transaction::Kind::write);
  check_before_writing();
  database_->execute(
      "CREATE TABLE IF NOT EXISTS hidden (person INTEGER PRIMARY KEY REFERENCES people ON DELETE CASCADE)");
  Statement(*database_, hidden ? "INSERT OR IGNORE INTO hidden VALUES (?)" : "DELETE FROM hidden WHERE person = ?")
      .with(person(name).id)
      .run();
  transaction.commit();
}

void GalleryDatabase::set_reserved(std::span<const std::string> names, bool reserved) {
  Transaction transaction(*database_, Transaction::Kind::write);
  check_before_writing();
  if (reserved) database_->execute("CREATE TABLE IF NOT EXISTS reserved (name TEXT PRIMARY KEY) WITHOUT ROWID");
  for (const std::string& name : names) {
    if (reserved) Statement(*database_, "INSERT OR IGNORE INTO reserved VALUES (?)").with(canonical_name(name)).run();
    if (!reserved) release_name(*database_, name);
  }
  transaction.commit();
}

void GalleryDatabase::wipe_traces(std::string_view what) {
  try {
    compact();
  } catch (const Error& error) {
    throw Error(error.code(), file(),
                fmt::format("{}; the {} is removed, but traces may remain until the gallery is compacted",
                            error.cause(), what));
  }
}

// There is a write-ahead log to empty only if another program has switched the file to one.
void GalleryDatabase::compact() { database_->execute("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)"); }

size_t GalleryDatabase::migrate(const EmbedderId& embedder, const EmbedCrops& embed, Cropless cropless) {
  const auto require_crops = [&] {
    if (cropless == Cropless::drop || people_lacking_crops().empty()) return;
    throw Error(Errc::not_found, file(), "some templates have no crop and would be lost, so nothing was changed");
  };
  require_usable_dim(file(), embedder.dim);
  check_before_writing();
  require_crops();
  std::map<int64_t, std::vector<float>> vectors;
  embed_later_crops(*database_, embed, vectors);

  Transaction transaction(*database_, Transaction::Kind::write);
  require_crops();  // Others may have enrolled meanwhile.
  embed_later_crops(*database_, embed, vectors);
  database_->execute(
      "DELETE FROM templates WHERE id NOT IN (SELECT template FROM crops);"
      "DELETE FROM people WHERE id NOT IN (SELECT person FROM templates)");
  Statement update(*database_, "UPDATE templates SET vector = ? WHERE id = ?");
  for (const auto& [id, vector] : vectors) {
    validate(vector, embedder.dim);
    update.with(as_blob(vector), id).run();
  }
  write_embedder(*database_, embedder);
  const size_t migrated = template_count();
  transaction.commit();
  embedder_ = embedder;
  return migrated;
}

std::vector<Person> GalleryDatabase::people() const {
  Statement rows(*database_,
                 "SELECT id, name, (SELECT count(*) FROM templates WHERE person = p.id) FROM people p "
                 "ORDER BY name COLLATE NOCASE, name");
  return read_people(rows);
}

std::vector<PersonCard> GalleryDatabase::cards() const {
  const Transaction snapshot(*database_, Transaction::Kind::read);
  std::vector<PersonCard> cards;
  Statement(*database_,
            fmt::format("SELECT id, name, (SELECT min(t.id) FROM templates t CROSS JOIN crops ON template = t.id WHERE "
                        "person = p.id), {} FROM people p ORDER BY name COLLATE NOCASE, name",
                        database_->has_table("hidden") ? "id IN hidden" : "0"))
      .for_each_row([&](const Statement& row) {
        cards.push_back({row.integer(0), std::string(row.text(1)), row.integer(2), row.integer(3) != 0});
      });
  return cards;
}

std::string GalleryDatabase::owner_of(int64_t id) const {
  Statement row(*database_, "SELECT name FROM templates t JOIN people p ON person = p.id WHERE t.id = ?");
  return row.with(id).next() ? std::string(row.text(0)) : "";
}

std::string GalleryDatabase::picture_of(int64_t id) const {
  Statement row(*database_, "SELECT jpeg FROM crops WHERE template = ?");
  return row.with(id).next() ? std::string(row.text(0)) : "";
}

size_t GalleryDatabase::template_count(std::string_view name) const {
  if (name.empty()) return database_->integer("SELECT count(*) FROM templates");
  Statement row(*database_, "SELECT count(*) FROM people p JOIN templates ON person = p.id WHERE name = ?");
  return row.with(canonical_name(name)).next() ? row.integer(0) : 0;
}

std::vector<TemplateOwner> GalleryDatabase::template_owners(std::string_view name, size_t offset, size_t limit) const {
  const auto bounded = [](size_t count) { return static_cast<int64_t>(std::min<size_t>(count, INT64_MAX)); };
  std::vector<TemplateOwner> owners;
  Statement(*database_, fmt::format("SELECT t.id, name FROM templates t JOIN people p ON person = p.id WHERE {} = ? "
                                    "ORDER BY t.id LIMIT ? OFFSET ?",
                                    name.empty() ? "''" : "name"))
      .with(name.empty() ? "" : canonical_name(name), bounded(limit), bounded(offset))
      .for_each_row([&](const Statement& row) { owners.push_back({row.integer(0), std::string(row.text(1))}); });
  return owners;
}

std::vector<std::string> GalleryDatabase::reserved_names() const {
  std::vector<std::string> names;
  if (!database_->has_table("reserved")) return names;
  Statement(*database_, "SELECT name FROM reserved WHERE name NOT IN (SELECT name FROM people) ORDER BY name")
      .for_each_row([&](const Statement& row) { names.emplace_back(row.text(0)); });
  return names;
}

Person GalleryDatabase::person(std::string_view name) const {
  const std::string stored_name = canonical_name(name);
  Statement rows(*database_,
                 "SELECT id, name, (SELECT count(*) FROM templates WHERE person = p.id) FROM people p WHERE name = ?");
  const std::vector<Person> found = read_people(rows.with(stored_name));
  if (found.empty()) throw unknown_person(file(), stored_name, name_like(*database_, stored_name));
  return found.front();
}

std::vector<Person> GalleryDatabase::people_lacking_crops() const {
  Statement rows(*database_,
                 "SELECT p.id, name, count(*) FROM people p JOIN templates t ON person = p.id "
                 "WHERE t.id NOT IN (SELECT template FROM crops) GROUP BY p.id ORDER BY name COLLATE NOCASE, name");
  return read_people(rows);
}

std::vector<Template> GalleryDatabase::templates(std::string_view name) const {
  const Transaction snapshot(*database_, Transaction::Kind::read);
  require_unmigrated();
  Statement rows(*database_,
                 "SELECT vector, source, jpeg, landmarks, t.id FROM people p JOIN templates t ON person = p.id "
                 "LEFT JOIN crops ON template = t.id WHERE name = ? ORDER BY t.id");
  rows.with(canonical_name(name));
  std::vector<Template> templates;
  while (rows.next()) templates.push_back(read_template(*database_, rows, embedder_.dim));
  return templates;
}

void GalleryDatabase::for_each_template(const Visitor& visit) const {
  const Transaction snapshot(*database_, Transaction::Kind::read);
  require_unmigrated();
  Statement rows(*database_,
                 "SELECT vector, source, jpeg, landmarks, t.id, name FROM people p "
                 "CROSS JOIN templates t ON person = p.id "
                 "LEFT JOIN crops ON template = t.id ORDER BY p.id, t.id");
  while (rows.next()) visit(std::string(rows.text(5)), read_template(*database_, rows, embedder_.dim));
}

Roster GalleryDatabase::roster() const {
  Roster roster(embedder_.dim);
  extend(roster);
  return roster;
}

bool GalleryDatabase::has_only_grown_since(const Roster& roster) const {
  const Transaction snapshot(*database_, Transaction::Kind::read);
  size_t people = 0;
  Statement rows(*database_, "SELECT id, name FROM people NOT INDEXED WHERE id <= ?");
  for (rows.with(roster.last_person); rows.next();) people += roster.name(rows.integer(0)) == rows.text(1) ? 1 : 0;
  const int64_t templates = database_->integer(
      fmt::format("SELECT (SELECT count(*) FROM templates) - (SELECT count(*) FROM templates WHERE id > {})",
                  roster.last_template));
  if (people != roster.people() || std::cmp_not_equal(templates, roster.size())) return false;
  // Another gallery that was copied over this one may have the same names, and as many templates.
  std::vector<float> newest(embedder_.dim);
  Statement row(*database_, "SELECT vector FROM templates WHERE id = ?");
  if (!row.with(roster.last_template).next()) return templates == 0;
  copy_blob<float>(*database_, row.blob(0), newest);
  return Roster::mark_of(newest) == roster.newest_mark();
}

void GalleryDatabase::extend(Roster& roster) const {
  const Transaction snapshot(*database_, Transaction::Kind::read);
  require_unmigrated();
  Statement people(*database_, "SELECT id, name FROM people WHERE id > ? ORDER BY id");
  for (people.with(roster.last_person); people.next();) {
    roster.last_person = people.integer(0);
    roster.add_person(roster.last_person, people.text(1));
  }

  const size_t dim = embedder_.dim;
  Statement rows(*database_, "SELECT id, person, vector FROM templates WHERE id > ? ORDER BY id LIMIT ?");
  std::vector<int64_t> ids;
  std::vector<float> vectors;
  do {
    ids.clear();
    vectors.clear();
    int64_t last = roster.last_template;
    for (rows.with(last, int64_t{kRowsPerBatch}); rows.next();) {
      last = rows.integer(0);
      ids.push_back(rows.integer(1));
      if (roster.name(ids.back()).empty()) throw database_->damaged("a template belongs to nobody");
      vectors.resize(vectors.size() + dim);
      copy_blob(*database_, rows.blob(2), std::span(vectors).last(dim));
    }
    try {
      roster.add(ids, vectors);
    } catch (const Error&) {
      throw database_->damaged("a template has unusable values");
    }
    roster.last_template = last;
  } while (ids.size() == kRowsPerBatch);
}

void GalleryDatabase::check() const {
  if (Statement verdict(*database_, "PRAGMA integrity_check(1)"); !verdict.next() || verdict.text(0) != "ok") {
    throw database_->damaged("it fails SQLite's check");
  }
  if (Statement(*database_, "PRAGMA foreign_key_check").next()) throw database_->damaged("a row belongs to nobody");
  for_each_template([&](const std::string& name, const Template& face) {
    try {
      canonical_name(name);
      validate(face, embedder_.dim);
    } catch (const Error& error) {
      throw database_->damaged(error.what());
    }
  });
}

int64_t GalleryDatabase::revision() const { return database_->revision(); }

void require_same_embedder(const fs::path& file, const EmbedderId& stored, const EmbedderId& wanted) {
  if (wanted.sha256 == stored.sha256 && wanted.dim == stored.dim) return;
  throw Error(Errc::wrong_model, file,
              fmt::format("its templates were made by the embedder of {} (SHA-256 {:.12}) and cannot be compared "
                          "with those of {} ({:.12}); use that pack, or another gallery",
                          stored.name, stored.sha256, wanted.name, wanted.sha256));
}

Error unknown_template(const fs::path& gallery, int64_t id) {
  return {Errc::invalid_argument, gallery, fmt::format("it has no template {}", id)};
}

Error unknown_person(const fs::path& gallery, std::string_view name, std::string_view meant) {
  const std::string hint = meant.empty() ? "" : fmt::format("; did you mean \"{}\"?", meant);
  return Error(Errc::unknown_person, gallery, fmt::format("nobody is called \"{}\"{}", name, hint));
}

}  // namespace l1face
