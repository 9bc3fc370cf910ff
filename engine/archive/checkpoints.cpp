#include "engine/archive/checkpoints.h"

#include "engine/archive/file_identity.h"

namespace l1face {

// Most indexes never need them.
void Checkpoints::add_tables() {
  database_.execute(R"(
CREATE TABLE IF NOT EXISTS stretches (key TEXT PRIMARY KEY, path BLOB NOT NULL, saved INTEGER NOT NULL, record BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS stretches_by_path ON stretches (path);
CREATE INDEX IF NOT EXISTS stretches_by_age ON stretches (saved);
CREATE TABLE IF NOT EXISTS recordings (
  path BLOB, settings TEXT, fingerprint TEXT NOT NULL, packets INTEGER NOT NULL, digest INTEGER NOT NULL,
  PRIMARY KEY (path, settings)) WITHOUT ROWID;
)");
}

bool Checkpoints::has_tables() { return database_.has_table("stretches"); }

std::optional<std::string> Checkpoints::stretch(std::string_view key) {
  if (!has_tables()) return std::nullopt;
  sqlite::Statement row(database_, "SELECT record FROM stretches WHERE key = ?");
  return row.with(key).next() ? std::optional<std::string>(row.text(0)) : std::nullopt;
}

void Checkpoints::save_stretch(std::string_view key, const std::filesystem::path& media, std::string_view record) {
  add_tables();
  sqlite::Statement(database_, "INSERT OR REPLACE INTO stretches VALUES (?, ?, strftime('%s'), ?)")
      .with(key, sqlite::as_blob(index_path(media).native()), sqlite::as_blob(record))
      .run();
}

std::vector<EarlierRecording> Checkpoints::recordings(const std::filesystem::path& media) {
  std::vector<EarlierRecording> found;
  if (!has_tables()) return found;
  sqlite::Statement(database_, "SELECT settings, fingerprint, packets, digest FROM recordings WHERE path = ?")
      .with(sqlite::as_blob(index_path(media).native()))
      .for_each_row([&](const sqlite::Statement& row) {
        found.push_back({std::string(row.text(0)),
                         std::string(row.text(1)),
                         {row.integer(2), static_cast<uint64_t>(row.integer(3))}});
      });
  return found;
}

void Checkpoints::save_recording(const std::filesystem::path& media, const EarlierRecording& recording) {
  add_tables();
  sqlite::Statement(database_, "INSERT OR REPLACE INTO recordings VALUES (?, ?, ?, ?, ?)")
      .with(sqlite::as_blob(index_path(media).native()), recording.settings, recording.fingerprint,
            recording.opening.packets, static_cast<int64_t>(recording.opening.digest))
      .run();
}

void Checkpoints::drop(const std::filesystem::path& media, std::string_view settings) {
  if (!has_tables()) return;
  const std::string path = index_path(media);
  sqlite::Statement(database_, "DELETE FROM stretches WHERE path = ?").with(sqlite::as_blob(path)).run();
  sqlite::Statement(database_, "DELETE FROM recordings WHERE path = ? AND settings = ?")
      .with(sqlite::as_blob(path), settings)
      .run();
}

void Checkpoints::drop_old_stretches() {
  if (has_tables()) database_.execute("DELETE FROM stretches WHERE saved < 0 + strftime('%s', 'now', '-30 days')");
}

void Checkpoints::drop_all_stretches() {
  if (has_tables()) database_.execute("DELETE FROM stretches");
}

}  // namespace l1face
