#include "engine/archive/index_schema.h"

#include <fmt/format.h>

#include <set>

#include "engine/archive/places.h"

namespace l1face {
namespace {
using sqlite::Statement;

// Frames and crops have tables of their own, so that matching the tracks never reads them.
constexpr const char* kFirstTables = R"(
CREATE TABLE about (name TEXT NOT NULL, sha256 TEXT NOT NULL, dim INTEGER NOT NULL, strangers INTEGER NOT NULL, threshold INTEGER);
CREATE TABLE files (path BLOB PRIMARY KEY, stamp TEXT NOT NULL, fingerprint TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE scans (
  id INTEGER PRIMARY KEY,
  fingerprint TEXT NOT NULL,
  settings TEXT NOT NULL,
  is_photo INTEGER NOT NULL,
  microseconds INTEGER NOT NULL,
  damage TEXT NOT NULL,
  UNIQUE (fingerprint, settings));
CREATE TABLE frames (scan INTEGER REFERENCES scans, part INTEGER, boxes BLOB NOT NULL, PRIMARY KEY (scan, part));
CREATE TABLE tracks (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  scan INTEGER NOT NULL REFERENCES scans,
  number INTEGER NOT NULL,
  quality INTEGER NOT NULL,
  spans BLOB NOT NULL,
  vector BLOB NOT NULL,
  UNIQUE (scan, number));
CREATE TABLE crops (track INTEGER PRIMARY KEY REFERENCES tracks ON DELETE CASCADE, landmarks BLOB NOT NULL, jpeg BLOB NOT NULL);
CREATE TABLE strangers (track INTEGER PRIMARY KEY REFERENCES tracks ON DELETE CASCADE, number INTEGER NOT NULL, leads INTEGER NOT NULL);
)";

/// What version 2 adds. {track} and {scan} are where a column refers to those tables, which a stand-in cannot.
constexpr std::array<std::pair<const char*, const char*>, 9> kSecondTables{{
    {"traits",
     "(track INTEGER PRIMARY KEY {track}, doubtful INTEGER NOT NULL, clarity INTEGER NOT NULL, clear INTEGER NOT NULL, "
     "forerunner INTEGER NOT NULL)"},
    {"merged", "(number INTEGER PRIMARY KEY, whole INTEGER NOT NULL)"},
    {"corrections",
     "(track INTEGER {track}, mark INTEGER, start INTEGER, stop INTEGER, confirms INTEGER NOT NULL, "
     "PRIMARY KEY (track, mark, start, stop))"},
    {"scanners", "(scan INTEGER PRIMARY KEY {scan}, scanner TEXT NOT NULL)"},
    {"matches", "(scan INTEGER PRIMARY KEY {scan}, gallery INTEGER NOT NULL, tracks BLOB NOT NULL)"},
    {"contents",
     "(fingerprint TEXT PRIMARY KEY, size INTEGER NOT NULL, stamp TEXT NOT NULL, content TEXT) WITHOUT ROWID"},
    {"erasures", "(fingerprint TEXT NOT NULL, boxes BLOB NOT NULL)"},
    {"forgotten", "(id INTEGER PRIMARY KEY, mark INTEGER NOT NULL, threshold INTEGER NOT NULL)"},
    {"grouped", "(last_track INTEGER NOT NULL)"},
}};

void add_second_tables(sqlite::Database& database, bool stand_ins) {
  for (const auto& [name, columns] : kSecondTables) {
    database.execute(fmt::format("CREATE TABLE {}.{} ", stand_ins ? "temp" : "main", name) +
                     fmt::format(fmt::runtime(columns),
                                 fmt::arg("track", stand_ins ? "" : "REFERENCES tracks ON DELETE CASCADE"),
                                 fmt::arg("scan", stand_ins ? "" : "REFERENCES scans ON DELETE CASCADE")));
  }
  database.execute(
      "CREATE INDEX contents_by_size ON contents (size, content); CREATE INDEX erasures_by_file ON erasures "
      "(fingerprint);"
      "INSERT INTO grouped VALUES (0)");
}

void copy_rejections(sqlite::Database& database) {
  database.execute(
      fmt::format("INSERT INTO corrections SELECT track, mark, 0, {:.0f}, 0 FROM rejections", kWholeFile.to * 1e6));
}

/// Version 1 kept no trace of an erased track but its boxes.
void note_erasures(sqlite::Database& database) {
  Statement numbers(database, "SELECT number FROM tracks WHERE scan = ?");
  Statement runs(database, "SELECT boxes FROM frames WHERE scan = ? ORDER BY part");
  Statement note(database, "INSERT INTO erasures VALUES (?, ?)");
  Statement(database, "SELECT id, fingerprint FROM scans").for_each_row([&](const Statement& scan) {
    std::set<int64_t> kept;
    numbers.with(scan.integer(0)).for_each_row([&](const Statement& row) { kept.insert(row.integer(0)); });
    const auto frames = [&](const FrameSink& sink) {
      runs.with(scan.integer(0)).for_each_row([&](const Statement& row) { unpack_frames(row.text(0), sink); });
    };
    const std::string places = places_of(frames, [&](int64_t track) { return !kept.contains(track); });
    if (!places.empty()) note.with(scan.text(1), sqlite::as_blob(places)).run();
  });
}

}  // namespace

void create_index_tables(sqlite::Database& database, const EmbedderId& embedder) {
  database.execute(kFirstTables);
  add_second_tables(database, false);
  Statement(database, "INSERT INTO about VALUES (?, ?, ?, 0, NULL)")
      .with(embedder.name, embedder.sha256, static_cast<int64_t>(embedder.dim))
      .run();
}

bool is_outdated(sqlite::Database& database) { return database.integer("PRAGMA user_version") == 1; }

void upgrade_index(sqlite::Database& database) {
  if (!is_outdated(database)) return;
  add_second_tables(database, false);
  copy_rejections(database);
  note_erasures(database);
  database.execute(
      "INSERT OR IGNORE INTO contents SELECT fingerprint, CAST(stamp AS INTEGER), stamp, NULL FROM files;"
      "DROP TABLE rejections; PRAGMA user_version = 2");
}

void add_stand_in_tables(sqlite::Database& database) {
  add_second_tables(database, true);
  copy_rejections(database);
}

void drop_stand_in_tables(sqlite::Database& database) {
  for (const auto& [name, columns] : kSecondTables) database.execute(fmt::format("DROP TABLE IF EXISTS temp.{}", name));
}

}  // namespace l1face
