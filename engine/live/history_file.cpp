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
  roster INTEGER);
CREATE TABLE visits (id INTEGER PRIMARY KEY AUTOINCREMENT, edition INTEGER NOT NULL, person INTEGER NOT NULL);
CREATE TABLE caught_up (event INTEGER PRIMARY KEY);
)";

void upgrade_history(sqlite::Upgrade& upgrade) {
  upgrade.retire("about");
  upgrade.retire("visits");
  upgrade.define(kHistoryTables);
  Statement(upgrade.database, "INSERT INTO about SELECT name, sha256, dim, ?, keep, NULL FROM old_about")
      .with(upgrade.is_real ? new_lasting_id() : 0)
      .run();
  upgrade.database.execute(
      "INSERT INTO visits SELECT id, edition, ifnull(named, 0) FROM old_visits LEFT JOIN details ON visit = id");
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

/// Binds the parameters 1 to 10 in the order of the columns, less the padding, and then `more`.
void run_with(Statement statement, int64_t id, const StoredVisit& visit, const std::string& views, auto... more) {
  statement
      .with(id, visit.camera, visit.arrived.time_since_epoch().count(), visit.seen.time_since_epoch().count(),
            sqlite::as_blob(visit.vector), std::llround(visit.clarity * kMillionths), int64_t{visit.has_clear_face},
            visit.named, visit.rejected, sqlite::as_blob(views), more...)
      .run();
}

std::unique_ptr<sqlite::Database> open_history(const std::filesystem::path& file, const EmbedderId& embedder) {
  const auto fill = [&](sqlite::Database& database) {
    database.execute(kHistoryTables);
    database.execute(kDetailsTable);
    Statement(database, "INSERT INTO about VALUES (?, ?, ?, ?, ?, NULL)")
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

HistoryFile::HistoryFile(const std::filesystem::path& file)
    : HistoryFile(std::make_unique<sqlite::Database>(file, kHistoryFormat)) {}

HistoryFile::HistoryFile(const std::filesystem::path& file, const EmbedderId& embedder)
    : HistoryFile(open_history(file, embedder)) {}

HistoryFile::HistoryFile(std::unique_ptr<sqlite::Database> database)
    : database_(std::move(database)), embedder_(header_of(*database_).embedder) {
  if (database_->integer("SELECT keep FROM about") <= 0) throw database_->damaged("it does not say what it holds");
  visit_reader_.emplace(
      *database_, "SELECT camera, arrived, seen, vector, clarity, clear, named, rejected FROM details WHERE visit = ?");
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
             row.integer(7)};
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

int64_t HistoryFile::add(const StoredVisit& visit, std::span<const FaceSample> views) {
  Statement(*database_, "INSERT INTO visits VALUES (NULL, 0, ?)").with(visit.named).run();
  const int64_t id = database_->last_id();
  run_with({*database_, "INSERT INTO details VALUES (?1, zeroblob(?11), ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)"}, id,
           visit, packed_views(views), database_->integer("PRAGMA page_size"));
  return id;
}

void HistoryFile::update(int64_t id, const StoredVisit& visit, std::span<const FaceSample> views) {
  Statement(*database_,
            "UPDATE visits SET edition = edition + 1, person = CASE WHEN ?2 <> 0 THEN ?2 WHEN person = ?3 THEN 0 "
            "ELSE person END WHERE id = ?1")
      .with(id, visit.named, visit.rejected)
      .run();
  run_with({*database_,
            "UPDATE details SET (camera, arrived, seen, vector, clarity, clear, named, rejected, views) = "
            "(?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, iif(length(?10) > 0, ?10, views)) WHERE visit = ?1"},
           id, visit, views.empty() ? "" : packed_views(views));
}

void HistoryFile::erase(int64_t id) { Statement(*database_, "DELETE FROM visits WHERE id = ?").with(id).run(); }

}  // namespace l1face
