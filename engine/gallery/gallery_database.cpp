// Opening a gallery, and asking it. Its changes are in gallery_changes.cpp.
#include "engine/gallery/gallery_database.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "engine/core/vectors.h"
#include "engine/gallery/folded_text.h"
#include "engine/gallery/gallery_schema.h"
#include "engine/gallery/people_table.h"

namespace l1face {
namespace {

namespace fs = std::filesystem;
using sqlite::Database;
using sqlite::Statement;
using sqlite::Transaction;

constexpr size_t kRowsPerBatch = 16'384;

/// From the columns vector, source, jpeg, landmarks and id.
Template read_template(const Database& database, const Statement& row, size_t dim) {
  Template face{std::vector<float>(dim), std::string(row.text(1)), {}, row.integer(4)};
  copy_blob<float>(database, row.blob(0), face.vector);
  if (!row.is_null(2)) face.crop = read_crop(database, row, 2);
  return face;
}

/// From the columns id, name and a count.
Person read_person(const Statement& row) {
  return {row.integer(0), std::string(row.text(1)), static_cast<size_t>(row.integer(2))};
}

/// What someone who typed `name` probably meant, if anything.
std::string name_like(Database& database, std::string_view name) {
  const std::string typed = folded(name);
  std::string likeliest;
  for (Statement rows(database, "SELECT name FROM people ORDER BY caseless"); rows.next();) {
    const std::string other = folded(rows.text(0));
    if (other == typed) return std::string(rows.text(0));
    if (likeliest.empty() && differ_by_a_slip(other, typed)) likeliest = rows.text(0);
  }
  return likeliest;
}

}  // namespace

GalleryDatabase::GalleryDatabase(std::unique_ptr<Database> database)
    : database_(std::move(database)), embedder_(read_embedder(*database_)) {}

std::optional<GalleryDatabase> GalleryDatabase::open(const fs::path& file, sqlite::Access access) {
  if (std::error_code ignored; fs::symlink_status(file, ignored).type() == fs::file_type::not_found)
    return std::nullopt;
  return GalleryDatabase(std::make_unique<Database>(file, kGalleryFormat, access));
}

GalleryDatabase GalleryDatabase::open_or_create(const fs::path& file, const EmbedderId& embedder) {
  create_if_absent(file, embedder, [](const Visitor& /*add*/) {});
  GalleryDatabase gallery(std::make_unique<Database>(file, kGalleryFormat));
  gallery.use_with(embedder);
  gallery.check_before_writing();
  return gallery;
}

GalleryDatabase GalleryDatabase::in_memory(const EmbedderId& embedder) {
  auto database = std::make_unique<Database>(kGalleryFormat, sqlite::Scratch::memory);
  create_gallery_tables(*database, embedder);
  return GalleryDatabase(std::move(database));
}

bool GalleryDatabase::has_templates() const { return database_->integer("SELECT 1 FROM templates LIMIT 1") != 0; }

void GalleryDatabase::use_with(const EmbedderId& embedder) {
  const Transaction snapshot(*database_, Transaction::Kind::read);
  if (has_templates()) return require_same_embedder(file(), embedder_ = read_embedder(*database_), embedder);
  embedder_ = embedder;
}

void GalleryDatabase::require_unmigrated() const {
  if (has_templates()) require_same_embedder(file(), read_embedder(*database_), embedder_);
}

std::vector<Person> GalleryDatabase::people() const {
  return Statement(*database_,
                   "SELECT id, name, (SELECT count(*) FROM templates WHERE person = p.id) FROM people p "
                   "ORDER BY caseless, name")
      .collect(read_person);
}

std::vector<PersonCard> GalleryDatabase::cards() const {
  return Statement(*database_,
                   "SELECT id, name, (SELECT min(t.id) FROM templates t CROSS JOIN crops ON template = t.id WHERE "
                   "person = p.id), hidden FROM people p ORDER BY caseless, name")
      .collect([](const Statement& row) {
        return PersonCard{row.integer(0), std::string(row.text(1)), row.integer(2), row.integer(3) != 0};
      });
}

std::optional<Person> GalleryDatabase::find(std::string_view name) const {
  std::vector<Person> found = PeopleTable(*database_).spellings(canonical_name(name));
  if (found.empty()) return std::nullopt;
  Statement count(*database_, "SELECT count(*) FROM templates WHERE person = ?");
  found.front().templates = count.with(found.front().id).first(sqlite::integer_in).value_or(0);
  return std::move(found.front());
}

Person GalleryDatabase::person(std::string_view name) const {
  if (std::optional<Person> found = find(name)) return std::move(*found);
  throw unknown_person(file(), canonical_name(name), name_like(*database_, canonical_name(name)));
}

std::vector<Person> GalleryDatabase::people_lacking_crops() const {
  return Statement(*database_,
                   "SELECT p.id, name, count(*) FROM people p JOIN templates t ON person = p.id "
                   "WHERE t.id NOT IN (SELECT template FROM crops) GROUP BY p.id ORDER BY caseless, name")
      .collect(read_person);
}

Dossiers GalleryDatabase::dossiers(const std::set<int64_t>& people) const {
  const Transaction snapshot(*database_, Transaction::Kind::read);
  Dossiers found;
  Statement rows(*database_, "SELECT name, hidden, i.id, own FROM people p JOIN ids i ON person = p.id WHERE p.id = ?");
  for (const int64_t person : people) {
    rows.with(person).for_each_row([&](const Statement& row) {
      Dossier& dossier = found.try_emplace(person, std::string(row.text(0)), row.integer(1) != 0).first->second;
      dossier.lasting_ids[row.integer(2)] = row.integer(3) != 0;
    });
    for (const Template& face : templates_of(person)) found[person].templates[face.id] = face;
  }
  return found;
}

bool GalleryDatabase::has_source(std::string_view name, std::string_view source) const {
  const std::optional<int64_t> person = PeopleTable(*database_).id_of(canonical_name(name));
  return person &&
         Statement(*database_, "SELECT 1 FROM templates WHERE person = ? AND source = ?").with(*person, source).next();
}

std::string GalleryDatabase::owner_of(int64_t id) const {
  Statement row(*database_, "SELECT name FROM templates t JOIN people p ON person = p.id WHERE t.id = ?");
  return row.with(id).first(sqlite::bytes_in).value_or("");
}

std::string GalleryDatabase::picture_of(int64_t id) const {
  return Statement(*database_, "SELECT jpeg FROM crops WHERE template = ?")
      .with(id)
      .first(sqlite::bytes_in)
      .value_or("");
}

size_t GalleryDatabase::template_count(std::string_view name) const {
  return name.empty() ? database_->integer("SELECT count(*) FROM templates") : find(name).value_or(Person{}).templates;
}

std::vector<TemplateOwner> GalleryDatabase::template_owners(std::string_view name, size_t offset, size_t limit) const {
  const auto bounded = [](size_t count) { return static_cast<int64_t>(std::min<size_t>(count, INT64_MAX)); };
  return Statement(*database_,
                   fmt::format("SELECT t.id, name FROM templates t JOIN people p ON person = p.id WHERE {} = ? "
                               "ORDER BY t.id LIMIT ? OFFSET ?",
                               name.empty() ? "0" : "person"))
      .with(name.empty() ? 0 : find(name).value_or(Person{}).id, bounded(limit), bounded(offset))
      .collect([](const Statement& row) { return TemplateOwner{row.integer(0), std::string(row.text(1))}; });
}

std::vector<Template> GalleryDatabase::templates_of(int64_t person) const {
  require_unmigrated();
  return Statement(*database_,
                   "SELECT vector, source, jpeg, landmarks, id FROM templates LEFT JOIN crops ON template = id "
                   "WHERE person = ? ORDER BY id")
      .with(person)
      .collect([&](const Statement& row) { return read_template(*database_, row, embedder_.dim); });
}

std::vector<Template> GalleryDatabase::templates(std::string_view name) const {
  const Transaction snapshot(*database_, Transaction::Kind::read);
  return templates_of(PeopleTable(*database_).id_of(canonical_name(name)).value_or(0));
}

void GalleryDatabase::for_each_template(const Visitor& visit) const {
  const Transaction snapshot(*database_, Transaction::Kind::read);
  require_unmigrated();
  Statement rows(*database_,
                 "SELECT vector, source, jpeg, landmarks, t.id, name FROM templates t "
                 "CROSS JOIN people p ON person = p.id LEFT JOIN crops ON template = t.id ORDER BY t.id");
  while (rows.next()) visit(std::string(rows.text(5)), read_template(*database_, rows, embedder_.dim));
}

Roster GalleryDatabase::roster() const {
  const Transaction snapshot(*database_, Transaction::Kind::read);
  Roster roster(embedder_.dim);
  roster.edition = database_->integer("SELECT value FROM edition");
  extend(roster);
  has_read_rows_ = true;
  return roster;
}

bool GalleryDatabase::has_only_grown_since(const Roster& roster) const {
  const Transaction snapshot(*database_, Transaction::Kind::read);
  if (database_->integer("SELECT value FROM edition") != roster.edition) return false;
  // A copy that has grown in another way may have been put over this file.
  Statement person(*database_, "SELECT name FROM people WHERE id = ?");
  if (person.with(roster.last_person).first(sqlite::bytes_in).value_or("") != roster.name(roster.last_person))
    return false;
  Statement row(*database_, "SELECT vector FROM templates WHERE id = ?");
  if (!row.with(roster.last_template).next()) return roster.size() == 0;
  std::vector<float> newest(embedder_.dim);
  copy_blob<float>(*database_, row.blob(0), newest);
  return checksum_of(newest) == roster.newest_checksum();
}

std::optional<Roster> GalleryDatabase::renamed(const Roster& roster) const {
  const Transaction snapshot(*database_, Transaction::Kind::read);
  const int64_t edition = database_->integer("SELECT value FROM edition");
  if (edition == roster.edition || (edition & ~kEditionOfNames) != (roster.edition & ~kEditionOfNames)) return {};
  std::map<int64_t, std::string> names;
  Statement rows(*database_, "SELECT id, name FROM people WHERE id <= ? ORDER BY id");
  rows.with(roster.last_person).for_each_row([&](const Statement& row) {
    if (roster.name(row.integer(0)) != row.text(1)) names.emplace(row.integer(0), row.text(1));
  });
  Roster fresh = roster.with_names(std::move(names));
  fresh.edition = edition;
  if (!has_only_grown_since(fresh)) return {};
  extend(fresh);
  return fresh;
}

void GalleryDatabase::extend(Roster& roster) const {
  const Transaction snapshot(*database_, Transaction::Kind::read);
  require_unmigrated();
  Statement ids(*database_, "SELECT person, id, own FROM ids WHERE person > ?");
  Statement people(*database_, "SELECT id, name FROM people WHERE id > ? ORDER BY id");
  ids.with(roster.last_person);
  for (people.with(roster.last_person); people.next();) {
    roster.last_person = people.integer(0);
    roster.add_person(roster.last_person, people.text(1));
  }
  while (ids.next()) roster.add_lasting_id(ids.integer(0), ids.integer(1), ids.integer(2) != 0);

  const size_t dim = embedder_.dim;
  Statement rows(*database_, "SELECT id, person, vector FROM templates WHERE id > ? ORDER BY id LIMIT ?");
  std::vector<int64_t> owners;
  std::vector<float> vectors;
  do {
    owners.clear();
    vectors.clear();
    int64_t last = roster.last_template;
    for (rows.with(last, int64_t{kRowsPerBatch}); rows.next();) {
      last = rows.integer(0);
      owners.push_back(rows.integer(1));
      if (roster.name(owners.back()).empty()) throw database_->damaged("a template belongs to nobody");
      vectors.resize(vectors.size() + dim);
      copy_blob(*database_, rows.blob(2), std::span(vectors).last(dim));
    }
    try {
      roster.add(owners, vectors);
    } catch (const Error&) {
      throw database_->damaged("a template has unusable values");
    }
    roster.last_template = last;
  } while (owners.size() == kRowsPerBatch);
}

void GalleryDatabase::check() const {
  if (Statement verdict(*database_, "PRAGMA main.integrity_check(1)"); !verdict.next() || verdict.text(0) != "ok") {
    throw database_->damaged("it fails SQLite's check");
  }
  if (Statement(*database_, "PRAGMA main.foreign_key_check").next())
    throw database_->damaged("a row belongs to nobody");
  if (database_->integer("SELECT 1 FROM people WHERE id NOT IN (SELECT person FROM ids)") != 0)
    throw database_->damaged("a person has no id");
  const auto check_row = [&](auto check_value) {
    try {
      check_value();
    } catch (const Error& error) {
      throw database_->damaged(error.what());
    }
  };
  Statement(*database_, "SELECT name FROM people").for_each_row([&](const Statement& row) {
    check_row([&] { canonical_name(row.text(0)); });
  });
  for_each_template([&](const std::string& /*name*/, const Template& face) {
    check_row([&] { validate_vector(face.vector, embedder_.dim); });
  });
}

void validate_vector(std::span<const float> vector, size_t dim) {
  if (vector.size() != dim) {
    throw Error(Errc::dimension_mismatch,
                fmt::format("a template has {} values, but the gallery's have {}", vector.size(), dim));
  }
  if (!std::isnormal(dot(vector, vector))) {
    throw Error(Errc::invalid_argument, "a template's values must be finite and not all zero");
  }
}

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
