#include "engine/jobs/scan/scan_index.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <numeric>

#include "engine/core/files.h"
#include "models/sha256.h"

namespace l1face {
namespace {
namespace fs = std::filesystem;
using sqlite::as_blob;
using sqlite::Database;
using sqlite::Statement;

constexpr sqlite::Format kFormat{"scan index", 0x4c314658 /* "L1FX" */, ScanIndex::kFormatVersion};

// Frames and crops have tables of their own, so that naming the tracks never reads them.
constexpr const char* kSchema = R"(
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
CREATE TABLE rejections (track INTEGER REFERENCES tracks ON DELETE CASCADE, mark INTEGER, PRIMARY KEY (track, mark));
)";

constexpr double kMillion = 1e6;
constexpr std::streamoff kSamples = 64;
constexpr std::streamoff kSampleBytes = 16 << 10;

std::string_view as_text(sqlite::Blob blob) { return {reinterpret_cast<const char*>(blob.data()), blob.size()}; }

template <class T>
std::vector<T> values_of(sqlite::Blob blob) {
  std::vector<T> values(blob.size() / sizeof(T));
  std::copy_n(blob.begin(), values.size() * sizeof(T), reinterpret_cast<std::byte*>(values.data()));
  return values;
}

void start_index(Database& database, const EmbedderId& embedder) {
  database.execute(kSchema);
  Statement(database, "INSERT INTO about VALUES (?, ?, ?, 0, NULL)")
      .with(embedder.name, embedder.sha256, static_cast<int64_t>(embedder.dim))
      .run();
}

/// The ends alone would not do: two uncompressed scans with white margins share them.
std::string hash_samples(const fs::path& media, const std::string& stamp, std::streamoff size) {
  Sha256 hash;
  hash.update(stamp);
  std::ifstream stream(media, std::ios::binary);
  const bool whole = size <= kSamples * kSampleBytes;
  std::string sample(whole ? size : kSampleBytes, '\0');
  for (std::streamoff i = 0; i < (whole ? 1 : kSamples); ++i) {
    const std::streamoff start = i * (size - std::ssize(sample)) / (kSamples - 1);
    if (!stream.seekg(start).read(sample.data(), std::ssize(sample))) throw system_error(media, "cannot read");
    hash.update(sample);
  }
  return hash.finish();
}

}  // namespace

ScanIndex::ScanIndex(std::unique_ptr<Database> database, const EmbedderId& embedder)
    : database_(std::move(database)), dim_(embedder.dim) {
  Statement about(*database_, "SELECT name, sha256 FROM about");
  if (!about.next()) throw database_->damaged("it names no embedder");
  if (about.text(1) == embedder.sha256) return;
  throw file_error(Errc::wrong_model, file(),
                   fmt::format("its tracks were embedded with {}, not {}; use that pack, or another index",
                               about.text(0), embedder.name));
}

ScanIndex ScanIndex::open(const fs::path& file, const EmbedderId& embedder) {
  return {std::make_unique<Database>(file, kFormat), embedder};
}

ScanIndex ScanIndex::open_or_create(const fs::path& file, const EmbedderId& embedder) {
  if (std::error_code ignored; !fs::exists(file, ignored))
    Database::create(file, kFormat, [&](Database& database) { start_index(database, embedder); });
  return open(file, embedder);
}

ScanIndex ScanIndex::temporary(const EmbedderId& embedder, sqlite::Scratch place) {
  auto database = std::make_unique<Database>(kFormat, place);
  start_index(*database, embedder);
  return {std::move(database), embedder};
}

Statement& ScanIndex::statement(const char* sql) { return statements_.try_emplace(sql, *database_, sql).first->second; }

std::string ScanIndex::stamp_of(const fs::path& media) {
  require_file(media);
  struct stat status{};
  if (stat(media.c_str(), &status) != 0) throw system_error(media, "cannot read");
  return fmt::format("{} {}.{:09}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

// Every statement runs to its end, since one that stopped at a row would keep other processes from writing.
std::string ScanIndex::fingerprint(const fs::path& media) {
  const std::string stamp = stamp_of(media);
  const std::string path = fs::absolute(media).lexically_normal();
  std::string found;
  Statement& known = statement("SELECT fingerprint FROM files WHERE path = ? AND stamp = ?").with(as_blob(path), stamp);
  while (known.next()) found = known.text(0);
  if (!found.empty()) return found;
  found = hash_samples(media, stamp, std::stoll(stamp));
  statement("INSERT OR REPLACE INTO files VALUES (?, ?, ?)").with(as_blob(path), stamp, found).run();
  return found;
}

std::vector<KnownFile> ScanIndex::known_files() {
  std::vector<KnownFile> files;
  for (Statement& rows = statement("SELECT path, stamp, fingerprint FROM files ORDER BY path").with(); rows.next();) {
    files.push_back({as_text(rows.blob(0)), std::string(rows.text(1)), std::string(rows.text(2))});
  }
  return files;
}

std::optional<int64_t> ScanIndex::find_scan(std::string_view fingerprint, std::string_view settings) {
  std::optional<int64_t> scan;
  Statement& rows =
      statement("SELECT id FROM scans WHERE fingerprint = ? AND settings = ?").with(fingerprint, settings);
  while (rows.next()) scan = rows.integer(0);
  return scan;
}

std::vector<int64_t> ScanIndex::scans(std::string_view fingerprint) {
  std::vector<int64_t> found;
  Statement& rows = fingerprint.empty() ? statement("SELECT id FROM scans").with()
                                        : statement("SELECT id FROM scans WHERE fingerprint = ?").with(fingerprint);
  while (rows.next()) found.push_back(rows.integer(0));
  return found;
}

int64_t ScanIndex::add_scan(std::string_view fingerprint, std::string_view settings, const ScanRecord& record) {
  if (const std::optional<int64_t> raced = find_scan(fingerprint, settings)) return *raced;  // By another process.
  const ScanSummary& about = record.summary;
  statement("INSERT INTO scans VALUES (NULL, ?, ?, ?, ?, ?)")
      .with(fingerprint, settings, int64_t{about.is_photo}, int64_t{std::llround(about.duration * kMillion)},
            about.damage)
      .run();
  const int64_t scan = database_->last_id();
  for (int64_t part = 0; const Spool::Piece piece : record.frames)
    statement("INSERT INTO frames VALUES (?, ?, ?)").with(scan, part++, as_blob(record.spool.read(piece))).run();
  for (const TrackRecord& track : record.tracks) {
    statement("INSERT INTO tracks VALUES (NULL, ?, ?, ?, ?, ?)")
        .with(scan, track.number, int64_t{std::llround(track.quality * kMillion)}, as_blob(track.spans),
              as_blob(track.vector))
        .run();
    if (track.crop)
      statement("INSERT INTO crops VALUES (?, ?, ?)")
          .with(database_->last_id(), as_blob(track.crop->landmarks), as_blob(record.spool.read(track.crop->jpeg)))
          .run();
  }
  for (const int64_t earlier : scans(fingerprint)) {
    if (earlier != scan) inherit_rejections(earlier, scan);
  }
  return scan;
}

void ScanIndex::inherit_rejections(int64_t from, int64_t to) {
  const std::vector<TrackRecord> heirs = tracks(to);
  for (const TrackRecord& track : tracks(from)) {
    if (track.rejected.empty() || heirs.empty()) continue;
    const auto likeness = [&](const TrackRecord& heir) {
      const bool overlaps = heir.extent().from <= track.extent().to && track.extent().from <= heir.extent().to;
      return overlaps ? std::transform_reduce(heir.vector.begin(), heir.vector.end(), track.vector.begin(), 0.0F) : -1;
    };
    const TrackRecord& heir = *std::ranges::max_element(heirs, {}, likeness);
    for (const int64_t mark : likeness(heir) > 0 ? track.rejected : std::vector<int64_t>()) reject(heir.id, mark);
  }
}

void ScanIndex::set_last_threshold(float threshold) {
  statement("UPDATE about SET threshold = ?").with(int64_t{std::llround(std::floor(threshold * kMillion))}).run();
}

float ScanIndex::last_threshold() {
  return static_cast<float>(static_cast<double>(database_->integer("SELECT ifnull(threshold, 1000000) FROM about")) /
                            kMillion);
}

ScanSummary ScanIndex::summary(int64_t scan) {
  ScanSummary found;
  for (Statement& row = statement("SELECT is_photo, microseconds, damage FROM scans WHERE id = ?").with(scan);
       row.next();) {
    found = {row.integer(0) != 0, static_cast<double>(row.integer(1)) / kMillion, std::string(row.text(2))};
  }
  return found;
}

void ScanIndex::replay(int64_t scan, const std::function<void(FrameResult&)>& sink) {
  for (int64_t part = 0;; ++part) {
    std::string bytes;
    Statement& row = statement("SELECT boxes FROM frames WHERE scan = ? AND part = ?").with(scan, part);
    while (row.next()) bytes = as_text(row.blob(0));
    if (bytes.empty()) return;
    if (!unpack_frames(bytes, sink)) throw database_->damaged("a scan's frames are cut short");
  }
}

std::vector<TrackRecord> ScanIndex::read_tracks(Statement& rows) {
  std::vector<TrackRecord> found;
  while (rows.next()) {
    if (found.empty() || found.back().id != rows.integer(0)) {
      found.push_back({rows.integer(0), rows.integer(1), values_of<Span>(rows.blob(2)), values_of<float>(rows.blob(3)),
                       static_cast<float>(static_cast<double>(rows.integer(4)) / kMillion), rows.integer(5)});
    }
    TrackRecord& track = found.back();
    if (!rows.is_null(6)) track.rejected.push_back(rows.integer(6));
    const float square = std::transform_reduce(track.vector.begin(), track.vector.end(), track.vector.begin(), 0.0F);
    if (track.spans.empty() || track.vector.size() != dim_ || !(std::abs(square - 1) < 0.01F)) {
      throw database_->damaged("a track makes no sense");
    }
  }
  return found;
}

std::vector<TrackRecord> ScanIndex::tracks(int64_t scan) {
  return read_tracks(statement("SELECT id, t.number, spans, vector, quality, s.number, mark FROM tracks t "
                               "LEFT JOIN strangers s ON s.track = id LEFT JOIN rejections r ON r.track = id "
                               "WHERE scan = ? ORDER BY t.number")
                         .with(scan));
}

std::vector<TrackRecord> ScanIndex::tracks_of_stranger(int64_t number, int64_t most) {
  return read_tracks(
      statement("SELECT id, t.number, spans, vector, quality, s.number, NULL FROM strangers s "
                "CROSS JOIN tracks t ON s.track = id WHERE s.number = ? ORDER BY leads DESC, quality DESC LIMIT ?")
          .with(number, most));
}

size_t ScanIndex::track_count() { return database_->integer("SELECT count(*) FROM tracks"); }

std::optional<StoredCrop> ScanIndex::crop(int64_t track) {
  std::optional<StoredCrop> found;
  for (Statement& row = statement("SELECT jpeg, landmarks FROM crops WHERE track = ?").with(track); row.next();) {
    found = {std::string(as_text(row.blob(0)))};
    if (row.blob(1).size() != sizeof found->landmarks) throw database_->damaged("a crop makes no sense");
    std::memcpy(found->landmarks.data(), row.blob(1).data(), sizeof found->landmarks);
  }
  return found;
}

void ScanIndex::reject(int64_t track, int64_t mark) {
  statement("INSERT OR IGNORE INTO rejections VALUES (?, ?)").with(track, mark).run();
}

void ScanIndex::erase(int64_t track) { statement("DELETE FROM tracks WHERE id = ?").with(track).run(); }

void ScanIndex::compact() { database_->execute("VACUUM"); }

int64_t ScanIndex::take_stranger_numbers(int64_t count) {
  statement("UPDATE about SET strangers = strangers + ?").with(count).run();
  return database_->integer("SELECT strangers FROM about") - count + 1;
}

void ScanIndex::set_stranger(int64_t track, int64_t number, bool leads) {
  statement("INSERT OR REPLACE INTO strangers VALUES (?, ?, ?)").with(track, number, int64_t{leads}).run();
}

void ScanIndex::for_each_leader(const std::function<void(int64_t, std::span<const float>)>& visit) {
  Statement& rows =
      statement("SELECT s.number, vector FROM strangers s CROSS JOIN tracks ON track = id WHERE leads").with();
  while (rows.next()) {
    const std::vector<float> vector = values_of<float>(rows.blob(1));
    if (vector.size() != dim_) throw database_->damaged("a track makes no sense");
    visit(rows.integer(0), vector);
  }
}

}  // namespace l1face
