#include "engine/archive/store/pictures.h"

#include "engine/archive/store/file_identity.h"

namespace l1face {
namespace {

std::string spelt(Key kind, std::string_view key) { return static_cast<char>(kind) + std::string(key); }

KnownFile file_in(const sqlite::Statement& row) {
  return {row.text(0), std::string(row.text(1)), row.integer(2), row.integer(3) != 0};
}

}  // namespace

int64_t Pictures::add(bool is_keyless) {
  database_.prepared("INSERT INTO pictures (keyless) VALUES (?)").with(int64_t{is_keyless}).run();
  return database_.last_id();
}

bool Pictures::is_keyless(int64_t picture) {
  return database_.prepared("SELECT keyless FROM pictures WHERE id = ?").with(picture).first(sqlite::integer_in) == 1;
}

void Pictures::add_key(int64_t picture, Key kind, std::string_view key) {
  database_.prepared("INSERT OR REPLACE INTO keys VALUES (?, ?)").with(spelt(kind, key), picture).run();
  if (kind == Key::content) database_.prepared("UPDATE pictures SET keyless = 0 WHERE id = ?").with(picture).run();
}

std::optional<int64_t> Pictures::with_key(Key kind, std::string_view key) {
  return database_.prepared("SELECT picture FROM keys WHERE key = ?").with(spelt(kind, key)).first(sqlite::integer_in);
}

// Uncompressed photos of one camera all have one size, and trying a stamp takes a hash of a megabyte.
std::vector<std::string> Pictures::stamps_of_size(int64_t size) {
  return database_.prepared("SELECT substr(key, 2) FROM keys WHERE key > ?1 || ' ' AND key < ?1 || '!' LIMIT 32")
      .with(spelt(Key::stamp, std::to_string(size)))
      .collect(sqlite::bytes_in);
}

void Pictures::remove(int64_t picture) { database_.prepared("DELETE FROM pictures WHERE id = ?").with(picture).run(); }

std::optional<KnownFile> Pictures::at(const std::filesystem::path& media) {
  return database_.prepared("SELECT * FROM paths WHERE path = ?")
      .with(sqlite::as_blob(index_path(media).native()))
      .first(file_in);
}

std::vector<KnownFile> Pictures::files(const PictureFilter& is_wanted) {
  std::vector<KnownFile> found;
  database_.prepared("SELECT * FROM paths WHERE there").with().for_each_row([&](const sqlite::Statement& row) {
    if (!is_wanted || is_wanted(row.integer(2))) found.push_back(file_in(row));
  });
  return found;
}

std::vector<KnownFile> Pictures::files_of(int64_t picture) {
  return database_.prepared("SELECT * FROM paths WHERE picture = ? AND there").with(picture).collect(file_in);
}

std::vector<KnownFile> Pictures::files_below(const std::filesystem::path& folder) {
  const std::string first = index_path(folder / "");
  std::string end = first;
  ++end.back();
  return database_.prepared("SELECT * FROM paths WHERE path > ? AND path < ? AND there")
      .with(sqlite::as_blob(first), sqlite::as_blob(end))
      .collect(file_in);
}

void Pictures::put(const KnownFile& file) {
  const std::optional<KnownFile> before = at(file.path);
  database_.prepared("INSERT OR REPLACE INTO paths VALUES (?, ?, ?, ?)")
      .with(sqlite::as_blob(index_path(file.path).native()), file.stamp, file.picture, int64_t{file.is_there})
      .run();
  // New tags may give another day.
  sqlite::Statement& update = database_.prepared(
      "UPDATE pictures SET dated = 0, gone = CASE WHEN NOT EXISTS (SELECT 1 FROM paths WHERE picture = ?1 AND there) "
      "THEN ifnull(gone, strftime('%s')) END WHERE id = ?1");
  update.with(file.picture).run();
  if (before) update.with(before->picture).run();
}

std::vector<int64_t> Pictures::gone_for(std::chrono::seconds time) {
  return database_
      .prepared(
          "SELECT id FROM pictures p WHERE gone <= ifnull(strftime('%s') - nullif(?, 0), gone) AND gone IS NOT NULL "
          "AND EXISTS (SELECT 1 FROM scans WHERE picture = p.id)")
      .with(time.count())
      .collect(sqlite::integer_in);
}

FileDays Pictures::days(bool only_current) {
  FileDays days;
  database_.prepared("SELECT id, day FROM pictures WHERE dated OR (day IS NOT NULL AND NOT ?)")
      .with(int64_t{only_current})
      .for_each_row([&](const sqlite::Statement& row) {
        auto& day = days[row.integer(0)];
        if (!row.is_null(1)) day.emplace(std::chrono::days(row.integer(1)));
      });
  return days;
}

void Pictures::add_days(const FileDays& days) {
  for (const auto& [picture, day] : days) {
    database_.prepared("UPDATE pictures SET dated = 1, day = CASE WHEN ? THEN ? END WHERE id = ?")
        .with(int64_t{day.has_value()}, int64_t{day ? day->time_since_epoch().count() : 0}, picture)
        .run();
  }
}

}  // namespace l1face
