#include "engine/live/history_file.h"

#include <fmt/format.h>

#include <cmath>

#include "engine/core/vectors.h"
#include "engine/people/face_store.h"
#include "engine/storage/packing.h"

namespace l1face {
namespace {
using sqlite::Statement;
using sqlite::Transaction;

constexpr double kMillisecondsADay = 86'400'000;
constexpr float kMillionths = 1e6F;

// SQLite zeroes a deleted row, but not the copies that it left as it moved the row's start from page to page. Writing
// the file afresh would mend that, at too high a cost for one in which something expires all day. So a page of zeros
// comes first, and all that matters lies in overflow pages, which never move.
constexpr const char* kDetailsTable = R"(
CREATE TABLE details (
  visit INTEGER PRIMARY KEY REFERENCES visits ON DELETE CASCADE,
  padding BLOB NOT NULL,
  camera TEXT NOT NULL,
  arrived INTEGER NOT NULL,
  seen INTEGER NOT NULL,
  vector BLOB NOT NULL,
  clarity INTEGER NOT NULL,
  clear INTEGER NOT NULL,
  named INTEGER NOT NULL,
  rejected INTEGER NOT NULL,
  views BLOB NOT NULL);
)";

constexpr const char* kHistoryTables = R"(
CREATE TABLE about (
  name TEXT NOT NULL, sha256 TEXT NOT NULL, dim INTEGER NOT NULL, id INTEGER NOT NULL,
  keep INTEGER NOT NULL,
  roster INTEGER,
  last_visit INTEGER NOT NULL,
  last_stranger INTEGER NOT NULL);
CREATE TABLE visits (
  id INTEGER PRIMARY KEY, edition INTEGER NOT NULL, person INTEGER NOT NULL,
  stranger INTEGER NOT NULL,
  maybe INTEGER NOT NULL,
  scenery INTEGER NOT NULL);
CREATE TABLE rulings (
  visit INTEGER NOT NULL REFERENCES visits ON DELETE CASCADE, kind TEXT NOT NULL, person INTEGER NOT NULL,
  PRIMARY KEY (visit, kind, person)) WITHOUT ROWID;
CREATE TABLE scenes (
  visit INTEGER PRIMARY KEY REFERENCES visits ON DELETE CASCADE,
  padding BLOB NOT NULL,
  place BLOB NOT NULL,
  jpeg BLOB NOT NULL);
CREATE TABLE caught_up (event INTEGER PRIMARY KEY);
)";

void upgrade_history(sqlite::Upgrade& upgrade) {
  const int64_t last_visit = upgrade.database.integer("SELECT max(seq) FROM sqlite_sequence WHERE name = 'visits'");
  upgrade.retire("about");
  upgrade.retire("visits");
  upgrade.define(kHistoryTables);
  Statement(upgrade.database, "INSERT INTO about SELECT name, sha256, dim, ?, keep, NULL, ?, 0 FROM old_about")
      .with(upgrade.is_real ? new_lasting_id() : 0, last_visit)
      .run();
  upgrade.database.execute(
      "INSERT INTO visits SELECT id, edition, ifnull(named, 0), 0, 0, 0 FROM old_visits LEFT JOIN details ON visit = "
      "id;"
      "INSERT INTO rulings SELECT visit, 'is not', rejected FROM details WHERE rejected <> 0");
}

VisitRulings rulings_of(sqlite::Database& database, int64_t id) {
  VisitRulings found;
  Statement(database, "SELECT kind, person FROM rulings WHERE visit = ?")
      .with(id)
      .for_each_row([&](const Statement& row) {
        if (row.text(0) == "is") found.confirmed = row.integer(1);
        if (row.text(0) == "is not") found.rejected.insert(row.integer(1));
        if (row.text(0) == "no face") found.is_no_face = true;
      });
  return found;
}

/// Packs `views` or unpacks them.
template <class Archive, class Views>
void transfer_views(Archive& archive, Views& views) {
  archive.each(views, [&](auto& view) {
    archive(view.vector, view.quality, view.height, view.clarity, view.covering);
    archive.maybe(view.crop, [&](auto& crop) { archive(crop.landmarks, crop.jpeg); });
  });
}

std::string packed_views(std::span<const FaceSample> views) {
  Packer packer;
  const std::vector all(views.begin(), views.end());
  transfer_views(packer, all);
  return std::move(packer.bytes);
}

/// Binds the parameters 1 to 9 in the order of the columns, less `padding` and `rejected`, and then `more`.
void run_with(Statement statement, int64_t id, const StoredVisit& visit, const std::string& views, auto... more) {
  statement
      .with(id, visit.camera, visit.arrived.time_since_epoch().count(), visit.seen.time_since_epoch().count(),
            sqlite::as_blob(visit.vector), std::llround(visit.clarity * kMillionths), int64_t{visit.has_plain_look},
            visit.named, sqlite::as_blob(views), more...)
      .run();
}

void note_stranger(sqlite::Database& database, int64_t number) {
  Statement(database, "UPDATE about SET last_stranger = ?1 WHERE last_stranger < ?1").with(number).run();
}

std::unique_ptr<sqlite::Database> open_history(const std::filesystem::path& file, const EmbedderId& embedder) {
  const auto fill = [&](sqlite::Database& database) {
    database.execute(kHistoryTables);
    database.execute(kDetailsTable);
    Statement(database, "INSERT INTO about VALUES (?, ?, ?, ?, ?, NULL, 0, 0)")
        .with(embedder.name, embedder.sha256, static_cast<int64_t>(embedder.dim), new_lasting_id(),
              std::llround(kDefaultHistoryDays * kMillisecondsADay))
        .run();
  };
  if (file.empty()) {
    auto database = std::make_unique<sqlite::Database>(kHistoryFormat, sqlite::Scratch::memory);
    fill(*database);
    return database;
  }
  if (std::error_code ignored; !std::filesystem::exists(file, ignored))
    sqlite::Database::create(file, kHistoryFormat, fill);
  return std::make_unique<sqlite::Database>(file, kHistoryFormat);
}

}  // namespace

constinit const sqlite::Format kHistoryFormat{"history", 0x4c314648 /* "L1FH" */, 2, upgrade_history};

void change_rulings(sqlite::Database& database, const RulingsByVisit& before, const RulingsByVisit& after) {
  Statement touch(database, "UPDATE visits SET edition = edition + 1 WHERE id = ?");
  Statement say(database, "INSERT INTO rulings VALUES (?, ?, ?)");
  for (const auto& [id, rulings] : after) {
    touch.with(id).run();
    if (database.changes() == 0) continue;
    if (rulings_of(database, id) != before.at(id))
      throw Error(Errc::invalid_argument, fmt::format("visit {} has been corrected since", id));
    Statement(database, "DELETE FROM rulings WHERE visit = ?").with(id).run();
    if (rulings.confirmed != 0) say.with(id, "is", rulings.confirmed).run();
    for (const int64_t person : rulings.rejected) say.with(id, "is not", person).run();
    if (rulings.is_no_face) say.with(id, "no face", 0).run();
  }
}

HistoryFile::HistoryFile(const std::filesystem::path& file)
    : HistoryFile(std::make_unique<sqlite::Database>(file, kHistoryFormat)) {}

HistoryFile::HistoryFile(const std::filesystem::path& file, const EmbedderId& embedder)
    : HistoryFile(open_history(file, embedder)) {}

HistoryFile::HistoryFile(std::unique_ptr<sqlite::Database> database)
    : database_(std::move(database)), embedder_(header_of(*database_).embedder) {
  if (database_->integer("SELECT keep FROM about") <= 0) throw database_->damaged("it does not say what it holds");
  visit_reader_.emplace(
      *database_,
      "SELECT camera, arrived, seen, vector, clarity, clear, named, stranger, maybe, scenery, "
      "EXISTS (SELECT 1 FROM rulings WHERE visit = id) FROM visits JOIN details ON visit = id WHERE id = ?");
}

void HistoryFile::read(const std::function<void()>& work) {
  const Transaction snapshot(*database_, Transaction::Kind::read);
  work();
}

void HistoryFile::write(const std::function<void()>& work) {
  database_->write([&] {
    require_embedder(*database_, embedder_);  // Another program may have migrated it.
    work();
  });
}

void HistoryFile::set_embedder(const EmbedderId& embedder) {
  l1face::set_embedder(*database_, embedder);
  embedder_ = embedder;
}

double HistoryFile::days() {
  const double kept = static_cast<double>(database_->integer("SELECT keep FROM about")) / kMillisecondsADay;
  return std::min<double>(kept, kMostHistoryDays);
}

void HistoryFile::set_days(double days) {
  Statement(*database_, "UPDATE about SET keep = max(?, 1)").with(std::llround(days * kMillisecondsADay)).run();
}

std::map<int64_t, int64_t> HistoryFile::editions() {
  std::map<int64_t, int64_t> found;
  Statement(*database_, "SELECT id, edition FROM visits ORDER BY id").for_each_row([&](const Statement& row) {
    found.emplace_hint(found.end(), row.integer(0), row.integer(1));
  });
  return found;
}

bool HistoryFile::is_sound(std::span<const float> vector) const {
  constexpr double kRoundingError = 0.01;
  return vector.size() == embedder_.dim && std::abs(length_of(vector) - 1) < kRoundingError;
}

StoredVisit HistoryFile::visit(int64_t id) {
  StoredVisit found;
  visit_reader_->with(id).for_each_row([&](const Statement& row) {
    const auto time = [&](int column) { return VisitTime(std::chrono::milliseconds(row.integer(column))); };
    found = {std::string(row.text(0)),
             time(1),
             time(2),
             Embedding(row.blob(3).size() / sizeof(float)),
             std::clamp(static_cast<float>(row.integer(4)) / kMillionths, 0.0F, 1.0F),
             row.integer(5) != 0,
             row.integer(6),
             row.integer(7),
             row.integer(8),
             row.integer(9) != 0,
             row.integer(10) != 0 ? rulings_of(*database_, id) : VisitRulings()};
    row.text(3).copy(reinterpret_cast<char*>(found.vector.data()), found.vector.size() * sizeof(float));
  });
  if (!is_sound(found.vector)) throw database_->damaged(fmt::format("visit {} has no sound embedding", id));
  return found;
}

std::vector<FaceSample> HistoryFile::views(int64_t id) {
  std::vector<FaceSample> found;
  Statement(*database_, "SELECT views FROM details WHERE visit = ?").with(id).for_each_row([&](const Statement& row) {
    Unpacker unpacker(row.text(0));
    transfer_views(unpacker, found);
    if (!unpacker.took_all() || !std::ranges::all_of(found, [&](const FaceSample& it) { return is_sound(it.vector); }))
      throw database_->damaged(fmt::format("the faces of visit {} are garbled", id));
  });
  return found;
}

Box HistoryFile::place(int64_t id) {
  Box found;
  Statement(*database_, "SELECT place FROM scenes WHERE visit = ?").with(id).for_each_row([&](const Statement& row) {
    Unpacker(row.text(0))(found);
  });
  return found;
}

std::string HistoryFile::scene(int64_t id) {
  return Statement(*database_, "SELECT jpeg FROM scenes WHERE visit = ?").with(id).first(sqlite::bytes_in).value_or("");
}

int64_t HistoryFile::new_id() {
  database_->execute("UPDATE about SET last_visit = last_visit + 1");
  return database_->integer("SELECT last_visit FROM about");
}

void HistoryFile::count_ids_from(int64_t first) {
  Statement(*database_, "UPDATE about SET last_visit = max(last_visit, ? - 1)").with(first).run();
}

int64_t HistoryFile::last_stranger() { return database_->integer("SELECT last_stranger FROM about"); }

void HistoryFile::add(int64_t id, const StoredVisit& visit, std::span<const FaceSample> views) {
  Statement(*database_, "INSERT INTO visits VALUES (?, 0, ?, ?, ?, ?)")
      .with(id, visit.named, visit.stranger, visit.maybe, int64_t{visit.is_scenery})
      .run();
  note_stranger(*database_, visit.stranger);
  run_with({*database_, "INSERT INTO details VALUES (?1, zeroblob(?10), ?2, ?3, ?4, ?5, ?6, ?7, ?8, 0, ?9)"}, id, visit,
           packed_views(views), database_->integer("PRAGMA page_size"));
}

void HistoryFile::update(int64_t id, const StoredVisit& visit, std::span<const FaceSample> views) {
  Statement(*database_,
            "UPDATE visits SET (edition, person, stranger, maybe, scenery) = "
            "(edition + 1, iif(?2 <> 0, ?2, person), ?3, ?4, ?5) "
            "WHERE id = ?1")
      .with(id, visit.named, visit.stranger, visit.maybe, int64_t{visit.is_scenery})
      .run();
  note_stranger(*database_, visit.stranger);
  run_with({*database_,
            "UPDATE details SET (camera, arrived, seen, vector, clarity, clear, named, views) = "
            "(?2, ?3, ?4, ?5, ?6, ?7, ?8, iif(length(?9) > 0, ?9, views)) WHERE visit = ?1"},
           id, visit, views.empty() ? "" : packed_views(views));
}

void HistoryFile::set_stranger(int64_t id, int64_t number) {
  Statement(*database_, "UPDATE visits SET (edition, stranger) = (edition + 1, ?) WHERE id = ?").with(number, id).run();
  note_stranger(*database_, number);
}

void HistoryFile::set_scene(int64_t id, const Box& place, const std::string& jpeg) {
  std::string bytes;
  put_value(place, bytes);
  Statement(*database_, "REPLACE INTO scenes SELECT id, zeroblob(?), ?, CAST(? AS BLOB) FROM visits WHERE id = ?")
      .with(database_->integer("PRAGMA page_size"), sqlite::as_blob(bytes), jpeg, id)
      .run();
}

void HistoryFile::erase(int64_t id) { Statement(*database_, "DELETE FROM visits WHERE id = ?").with(id).run(); }

}  // namespace l1face
