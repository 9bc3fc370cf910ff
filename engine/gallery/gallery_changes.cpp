#include <fmt/format.h>

#include <ranges>
#include <utility>

#include "engine/core/sha256.h"
#include "engine/gallery/folded_text.h"
#include "engine/gallery/gallery_database.h"
#include "engine/gallery/gallery_schema.h"
#include "engine/gallery/people_table.h"

namespace l1face {
namespace {

int64_t digest_of_name(std::string_view name) {
  constexpr size_t kDigits = 8;
  return std::stoll(sha256_of_bytes(folded(name)).substr(0, kDigits), nullptr, 16);
}

namespace fs = std::filesystem;
using sqlite::as_blob;
using sqlite::Database;
using sqlite::Statement;

constexpr int64_t kCropsPerBatch = 64;

/// People of one name become one, unless `origin` has that name in two spellings.
void insert_people(Database& database, Database& origin) {
  PeopleTable ours(database), theirs(origin);
  Statement ids(origin, "SELECT id, own FROM ids WHERE person = ?");
  Statement(origin, "SELECT id, name, hidden FROM people ORDER BY id").for_each_row([&](const Statement& row) {
    const std::string name(row.text(1));
    const std::vector<Person> alike = ours.spellings(name);
    const bool is_new = alike.empty() || (alike.front().name != name && theirs.spellings(name).size() > 1);
    const int64_t person = is_new ? ours.add(name, row.integer(2) != 0) : alike.front().id;
    bool has_id = !is_new;
    ids.with(row.integer(0)).for_each_row([&](const Statement& id) {
      has_id |= ours.add_lasting_id(person, id.integer(0), is_new && id.integer(1) != 0);
    });
    if (!has_id) ours.add_lasting_id(person, new_lasting_id(), true);
  });
}

class TemplateWriter {
 public:
  TemplateWriter(Database& database, size_t dim) : database_(database), dim_(dim) {}

  /// Returns its id, or 0 if the person has that source already. Without an `id`, the template gets a new one.
  int64_t add(int64_t person, const Template& face, int64_t id = 0) {
    validate_vector(face.vector, dim_);
    if (face.source.empty()) throw Error(Errc::invalid_argument, "a template needs a source");
    add_vector_.with(id, person, face.source, as_blob(face.vector)).run();
    if (database_.changes() == 0) return 0;
    id = database_.last_id();
    if (face.crop) add_crop_.with(as_blob(face.crop->landmarks), as_blob(face.crop->jpeg)).run();
    return id;
  }

 private:
  Database& database_;
  size_t dim_;
  Statement add_vector_{database_, "INSERT INTO templates VALUES (nullif(?, 0), ?, ?, ?) ON CONFLICT DO NOTHING"};
  Statement add_crop_{database_, "INSERT INTO crops VALUES (last_insert_rowid(), ?, ?)"};
};

Additions insert_all(Database& database, size_t dim, const GalleryDatabase::Feed& feed, const GalleryDatabase* origin) {
  std::optional<sqlite::Transaction> origins_moment;
  if (origin != nullptr) {
    origins_moment.emplace(origin->database(), sqlite::Transaction::Kind::read);
    insert_people(database, origin->database());
  }
  PeopleTable people(database);
  int64_t next_id = new_lasting_id();  // Ids in order are far quicker to add than random ones.
  const auto find_or_add_person = [&](const std::string& name) {
    if (const std::optional<int64_t> known = people.id_of(name)) return *known;
    refuse_strangers_label(name);
    const int64_t person = people.add(name);
    people.add_lasting_id(person, next_id++, true);
    return person;
  };
  TemplateWriter templates(database, dim);
  Additions additions;
  std::optional<std::string> last_name;
  int64_t person = 0;
  feed([&](const std::string& name, const Template& face) {
    if (name != last_name) person = find_or_add_person(canonical_name(name));
    last_name = name;
    ++(additions.ids.emplace_back(templates.add(person, face)) != 0 ? additions.added : additions.repeated);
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

bool are_alike(const Dossiers& some, const Dossiers& others) {
  return std::ranges::equal(some, others, [](const auto& one, const auto& other) {
    const Dossier &a = one.second, &b = other.second;
    const auto id = [](const auto& entry) { return entry.first; };
    return std::tie(one.first, a.name, a.is_hidden, a.lasting_ids) ==
               std::tie(other.first, b.name, b.is_hidden, b.lasting_ids) &&
           std::ranges::equal(a.templates, b.templates, {}, id, id);
  });
}

std::set<int64_t> template_ids(const Dossiers& people) {
  std::set<int64_t> ids;
  for (const auto& [person, dossier] : people) {
    for (const auto& [id, face] : dossier.templates) ids.insert(id);
  }
  return ids;
}

}  // namespace

std::optional<Additions> GalleryDatabase::create_if_absent(const fs::path& file, const EmbedderId& embedder,
                                                           const Feed& feed, const GalleryDatabase* origin) {
  Additions additions;
  const auto fill = [&](Database& database) {
    create_gallery_tables(database, embedder);
    additions = insert_all(database, embedder.dim, feed, origin);
  };
  std::error_code ignored;
  const bool is_absent = fs::symlink_status(file, ignored).type() == fs::file_type::not_found;
  return is_absent && Database::create(file, kGalleryFormat, fill) ? std::optional(std::move(additions)) : std::nullopt;
}

void GalleryDatabase::check_before_writing() {
  if (!is_checked_) check_gallery_pages(*database_, has_read_rows_);
  is_checked_ = true;
}

void GalleryDatabase::write(const std::function<void()>& change, const fs::path& other) {
  check_before_writing();
  other.empty() ? database_->write(change) : database_->write_with(other, change);
  if (database_->is_in_transaction() || !std::exchange(has_traces_, false)) return;
  try {
    database_->wipe(sqlite::Scratch::memory);
  } catch (const Error& error) {
    throw Error(
        error.code(), file(),
        fmt::format("{}; the faces are removed, but traces may remain until the gallery is compacted", error.cause()));
  }
}

void GalleryDatabase::revise(const std::function<void()>& change) {
  write([&] {
    change();
    database_->execute("UPDATE edition SET value = random()");
  });
}

GalleryDatabase::Feed GalleryDatabase::feed_of(const std::string& name, std::span<const Template> templates) {
  return [&name, templates](const Visitor& visit) {
    for (const Template& face : templates) visit(name, face);
  };
}

size_t GalleryDatabase::add(std::string_view name, std::span<const Template> templates) {
  return add_all(feed_of(canonical_name(name), templates)).added;
}

Additions GalleryDatabase::add_all(const Feed& feed, const GalleryDatabase* origin) {
  check_before_writing();
  database_->require_writable();
  sqlite::Transaction transaction(*database_, sqlite::Transaction::Kind::write);
  require_unmigrated();
  if (!has_templates()) write_embedder(*database_, embedder_);
  Additions additions = insert_all(*database_, embedder_.dim, feed, origin);
  if (origin != nullptr) revise([] {});  // Known people may have got further ids.
  if (additions.added > 0 || origin != nullptr) transaction.commit();
  return additions;
}

int64_t GalleryDatabase::add_person(std::string_view name, int64_t lasting_id) {
  const std::string stored_name = canonical_name(name);
  int64_t person = 0;
  write([&] {
    PeopleTable people(*database_);
    const std::optional<int64_t> known = people.id_of(stored_name);
    if (!known) refuse_strangers_label(stored_name);
    person = known ? *known : people.add(stored_name);
    if (people.add_lasting_id(person, lasting_id, !known) && known) revise([] {});
  });
  return person;
}

void GalleryDatabase::rename(std::string_view name, std::string_view new_name) {
  const std::string stored_name = canonical_name(new_name);
  write([&] {
    const Person renamed = person(name);
    if (renamed.name == stored_name) return;
    refuse_strangers_label(stored_name);
    for (const Person& other : PeopleTable(*database_).spellings(stored_name)) {
      if (other.id == renamed.id) continue;
      throw Error(Errc::invalid_argument, file(),
                  fmt::format("\"{}\" is enrolled already; merge the two if they are one person", other.name));
    }
    Statement(*database_, "UPDATE people SET name = ?, caseless = ? WHERE id = ?")
        .with(stored_name, caseless(stored_name), renamed.id)
        .run();
    Statement(*database_, "UPDATE edition SET value = (value & ~?1) | (random() & ?1)").with(kEditionOfNames).run();
  });
}

void GalleryDatabase::merge(std::string_view name, std::string_view into) {
  revise([&] {
    const int64_t leaving = person(name).id;
    const int64_t staying = person(into).id;
    if (leaving == staying) throw Error(Errc::invalid_argument, file(), "merging takes two different names");
    for (const char* sql : {"DELETE FROM templates WHERE person = ?2 AND id NOT IN (SELECT template FROM crops) "
                            "AND source IN (SELECT source FROM templates WHERE person = ?1)",
                            "UPDATE OR IGNORE templates SET person = ?2 WHERE person = ?1",
                            "UPDATE ids SET person = ?2, own = 0 WHERE person = ?1"})
      Statement(*database_, sql).with(leaving, staying).run();
    Statement(*database_, "DELETE FROM people WHERE id = ?").with(leaving).run();
  });
}

void GalleryDatabase::set_hidden(std::string_view name, bool hidden) {
  write([&] {
    Statement(*database_, "UPDATE people SET hidden = ? WHERE id = ?").with(int64_t{hidden}, person(name).id).run();
  });
}

void GalleryDatabase::remove_people(std::span<const int64_t> ids) {
  if (ids.empty()) return;
  revise([&] {
    Statement remove(*database_, "DELETE FROM people WHERE id = ?");
    for (const int64_t id : ids) remove.with(id).run();
    has_traces_ = true;
  });
}

void GalleryDatabase::forget(const Person& person, int64_t event) {
  write([&] {
    links().note_forgetting(person.id, event);
    Statement(*database_, "INSERT OR IGNORE INTO forgotten_names VALUES (?)").with(digest_of_name(person.name)).run();
    remove_people({&person.id, 1});
  });
}

bool GalleryDatabase::was_forgotten(std::string_view name) const {
  return !find(name) &&
         Statement(*database_, "SELECT 1 FROM forgotten_names WHERE digest = ?").with(digest_of_name(name)).next();
}

void GalleryDatabase::remove_templates(std::span<const int64_t> ids) {
  if (ids.empty()) return;
  revise([&] {
    Statement remove(*database_, "DELETE FROM templates WHERE id = ?");
    for (const int64_t id : ids) remove.with(id).run();
    has_traces_ = true;
  });
}

void GalleryDatabase::restore(const Dossiers& before, const Dossiers& after) {
  std::set<int64_t> involved;
  for (const Dossiers* people : {&before, &after}) {
    for (const auto& [person, dossier] : *people) involved.insert(person);
  }
  const auto is_taken = [&](const auto& entry) {
    const std::optional<Person> namesake = find(entry.second.name);
    return namesake && namesake->name == entry.second.name && !involved.contains(namesake->id);
  };
  revise([&] {
    if (!are_alike(dossiers(involved), after) || std::ranges::any_of(before, is_taken))
      throw Error(Errc::invalid_argument, "that cannot be undone, since the person has been changed or forgotten");
    const std::set<int64_t> earlier = template_ids(before), later = template_ids(after);
    std::vector<int64_t> added_templates, added_people;
    std::ranges::set_difference(later, earlier, std::back_inserter(added_templates));
    remove_templates(added_templates);
    for (const int64_t person : involved) {
      Statement(*database_, "DELETE FROM ids WHERE person = ?").with(person).run();
      if (!before.contains(person)) added_people.push_back(person);
    }
    for (const auto& [person, dossier] : before) {
      Statement(*database_,
                "INSERT INTO people VALUES (?1, ?2, ?3, ?4) ON CONFLICT (id) DO UPDATE SET (name, caseless, hidden) = "
                "(?2, ?3, ?4)")
          .with(person, dossier.name, caseless(dossier.name), int64_t{dossier.is_hidden})
          .run();
      for (const auto& [id, is_own] : dossier.lasting_ids) PeopleTable(*database_).add_lasting_id(person, id, is_own);
      for (const auto& [id, face] : dossier.templates)
        Statement(*database_, "UPDATE templates SET person = ? WHERE id = ?").with(person, id).run();
    }
    TemplateWriter templates(*database_, embedder_.dim);
    for (const auto& [person, dossier] : before) {
      for (const auto& [id, face] : dossier.templates) {
        if (!later.contains(id)) templates.add(person, face, id);
      }
    }
    remove_people(added_people);
  });
}

size_t GalleryDatabase::migrate(const EmbedderId& embedder, const EmbedCrops& embed, Cropless cropless) {
  const auto require_crops = [&] {
    if (cropless == Cropless::drop || people_lacking_crops().empty()) return;
    throw Error(Errc::not_found, file(), "some templates have no crop and would be lost, so nothing was changed");
  };
  check_before_writing();
  require_crops();
  std::map<int64_t, std::vector<float>> vectors;
  embed_later_crops(*database_, embed, vectors);
  size_t migrated = 0;
  revise([&] {
    require_crops();  // Others may have enrolled meanwhile.
    embed_later_crops(*database_, embed, vectors);
    database_->execute("DELETE FROM templates WHERE id NOT IN (SELECT template FROM crops)");
    Statement update(*database_, "UPDATE templates SET vector = ? WHERE id = ?");
    for (const auto& [id, vector] : vectors) {
      validate_vector(vector, embedder.dim);
      update.with(as_blob(vector), id).run();
    }
    write_embedder(*database_, embedder);
    links().expect_embedder(embedder.sha256);
    migrated = template_count();
  });
  embedder_ = embedder;
  return migrated;
}

}  // namespace l1face
