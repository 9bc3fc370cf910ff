#include "engine/archive/store/index_schema.h"

namespace l1face {
namespace {

// Frames and crops have tables of their own, so that matching the tracks never reads them.
constexpr const char* kTrackTables = R"(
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

}  // namespace

const char* const kTraitsTable = R"(
CREATE TABLE traits (
  track INTEGER PRIMARY KEY REFERENCES tracks ON DELETE CASCADE,
  doubtful INTEGER NOT NULL,
  clarity INTEGER NOT NULL,
  clear INTEGER NOT NULL,
  forerunner INTEGER NOT NULL);
)";

const char* const kGroupsIndex = "CREATE INDEX strangers_by_number ON strangers (number)";

// An edit of a gallery and an index names the tables of both, so none that it needs may have a gallery's name.
const char* const kPictureTables = R"(
CREATE TABLE about (
  name TEXT NOT NULL, sha256 TEXT NOT NULL, dim INTEGER NOT NULL, id INTEGER NOT NULL,
  strangers INTEGER NOT NULL DEFAULT 0,
  grouped INTEGER NOT NULL DEFAULT 0,
  changes INTEGER NOT NULL DEFAULT 0,
  unwiped INTEGER NOT NULL DEFAULT 0,
  threshold INTEGER,
  false_alarm INTEGER,
  edition INTEGER NOT NULL DEFAULT 0);
CREATE TABLE pictures (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  keyless INTEGER NOT NULL,
  gone INTEGER,
  dated INTEGER NOT NULL DEFAULT 0,
  day INTEGER);
CREATE INDEX pictures_by_loss ON pictures (gone) WHERE gone IS NOT NULL;
CREATE TABLE keys (key TEXT PRIMARY KEY, picture INTEGER NOT NULL REFERENCES pictures ON DELETE CASCADE) WITHOUT ROWID;
CREATE INDEX keys_by_picture ON keys (picture);
CREATE TABLE paths (
  path BLOB PRIMARY KEY,
  stamp TEXT NOT NULL,
  picture INTEGER NOT NULL REFERENCES pictures ON DELETE CASCADE,
  there INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX paths_by_picture ON paths (picture);
CREATE TABLE scans (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  picture INTEGER NOT NULL REFERENCES pictures,
  settings TEXT NOT NULL,
  scanner TEXT NOT NULL,
  is_photo INTEGER NOT NULL,
  microseconds INTEGER NOT NULL,
  damage TEXT NOT NULL,
  UNIQUE (picture, settings));

CREATE TABLE decisions (
  id INTEGER PRIMARY KEY,
  picture INTEGER NOT NULL REFERENCES pictures ON DELETE CASCADE,
  change INTEGER NOT NULL,
  kind INTEGER NOT NULL,
  other INTEGER NOT NULL,
  start INTEGER NOT NULL,
  stop INTEGER NOT NULL,
  boxes BLOB NOT NULL);
CREATE INDEX decisions_by_picture ON decisions (picture);
CREATE INDEX decisions_by_change ON decisions (change);
CREATE INDEX decisions_by_kind ON decisions (kind, other);
CREATE TABLE decided (
  track INTEGER REFERENCES tracks ON DELETE CASCADE,
  decision INTEGER REFERENCES decisions ON DELETE CASCADE,
  PRIMARY KEY (track, decision)) WITHOUT ROWID;
CREATE INDEX decided_by_decision ON decided (decision);
CREATE TABLE drawn (track INTEGER PRIMARY KEY REFERENCES tracks ON DELETE CASCADE, change INTEGER NOT NULL, parent INTEGER NOT NULL);
CREATE TABLE notes (number INTEGER, kind INTEGER, other INTEGER, PRIMARY KEY (number, kind, other)) WITHOUT ROWID;
CREATE TABLE erasures (change INTEGER PRIMARY KEY, time INTEGER NOT NULL, person INTEGER NOT NULL, threshold INTEGER);
CREATE TABLE caught_up (event INTEGER PRIMARY KEY);
CREATE TABLE folders (path BLOB PRIMARY KEY, settings TEXT NOT NULL, exclude BLOB) WITHOUT ROWID;

CREATE TABLE matches (
  scan INTEGER PRIMARY KEY REFERENCES scans ON DELETE CASCADE,
  gallery INTEGER,
  people BLOB NOT NULL,
  tracks BLOB NOT NULL,
  named BLOB NOT NULL);
CREATE TABLE verdicts (key INTEGER NOT NULL, groups BLOB NOT NULL);
CREATE TABLE stretches (key TEXT PRIMARY KEY, path BLOB NOT NULL, saved INTEGER NOT NULL, record BLOB NOT NULL);
CREATE INDEX stretches_by_path ON stretches (path);
CREATE INDEX stretches_by_age ON stretches (saved);
CREATE TABLE recordings (
  path BLOB,
  settings TEXT,
  picture INTEGER NOT NULL REFERENCES pictures ON DELETE CASCADE,
  packets INTEGER NOT NULL,
  digest INTEGER NOT NULL,
  PRIMARY KEY (path, settings)) WITHOUT ROWID;
CREATE TABLE migrating (
  track INTEGER PRIMARY KEY REFERENCES tracks ON DELETE CASCADE,
  embedder TEXT NOT NULL,
  has_crop INTEGER NOT NULL,
  vector BLOB NOT NULL);
)";

constinit const sqlite::Format kIndexFormat{"scan index", 0x4c314658 /* "L1FX" */, 3, upgrade_index};

void create_index_tables(sqlite::Database& database, const EmbedderId& embedder) {
  for (const char* tables : {kPictureTables, kTrackTables, kTraitsTable, kGroupsIndex}) database.execute(tables);
  sqlite::Statement(database, "INSERT INTO about (name, sha256, dim, id) VALUES (?, ?, ?, ?)")
      .with(embedder.name, embedder.sha256, static_cast<int64_t>(embedder.dim), new_lasting_id())
      .run();
}

}  // namespace l1face
