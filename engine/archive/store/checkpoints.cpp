#include "engine/archive/store/checkpoints.h"

#include "engine/archive/store/file_identity.h"

namespace l1face {

std::optional<std::string> Checkpoints::stretch(std::string_view key) {
  sqlite::Statement row(database_, "SELECT record FROM stretches WHERE key = ?");
  return row.with(key).next() ? std::optional<std::string>(row.text(0)) : std::nullopt;
}

void Checkpoints::save_stretch(std::string_view key, const std::filesystem::path& media, std::string_view record) {
  sqlite::Statement(database_, "INSERT OR REPLACE INTO stretches VALUES (?, ?, strftime('%s'), ?)")
      .with(key, sqlite::as_blob(index_path(media).native()), sqlite::as_blob(record))
      .run();
}

std::vector<EarlierRecording> Checkpoints::recordings(const std::filesystem::path& media) {
  std::vector<EarlierRecording> found;
  sqlite::Statement(database_, "SELECT settings, picture, packets, digest FROM recordings WHERE path = ?")
      .with(sqlite::as_blob(index_path(media).native()))
      .for_each_row([&](const sqlite::Statement& row) {
        found.push_back(
            {std::string(row.text(0)), row.integer(1), {row.integer(2), static_cast<uint64_t>(row.integer(3))}});
      });
  return found;
}

void Checkpoints::save_recording(const std::filesystem::path& media, const EarlierRecording& recording) {
  sqlite::Statement(database_, "INSERT OR REPLACE INTO recordings VALUES (?, ?, ?, ?, ?)")
      .with(sqlite::as_blob(index_path(media).native()), recording.settings, recording.picture,
            recording.opening.packets, static_cast<int64_t>(recording.opening.digest))
      .run();
}

void Checkpoints::drop(const std::filesystem::path& media, std::string_view settings) {
  const std::string path = index_path(media);
  sqlite::Statement(database_, "DELETE FROM stretches WHERE path = ?").with(sqlite::as_blob(path)).run();
  sqlite::Statement(database_, "DELETE FROM recordings WHERE path = ? AND settings = ?")
      .with(sqlite::as_blob(path), settings)
      .run();
}

void Checkpoints::drop_old_stretches() {
  database_.execute("DELETE FROM stretches WHERE saved < 0 + strftime('%s', 'now', '-30 days')");
}

void Checkpoints::drop_stretches_of(int64_t picture) {
  database_.prepared("DELETE FROM stretches WHERE path IN (SELECT path FROM paths WHERE picture = ?)")
      .with(picture)
      .run();
}

void Checkpoints::drop_all_stretches() { database_.execute("DELETE FROM stretches"); }

}  // namespace l1face
