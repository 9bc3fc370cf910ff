#include "engine/archive/scan_index.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "engine/archive/file_identity.h"
#include "engine/core/vectors.h"
#include "models/pack_file.h"

namespace l1face {
namespace {
namespace fs = std::filesystem;
using sqlite::as_blob;
using sqlite::Database;
using sqlite::Statement;

/// Exemplars that are read under one lock. More would hold writers up for longer.
constexpr int64_t kExemplarsAPage = 4096;
/// Of a stored vector's squared length from 1. Rounding stays far below it.
constexpr float kUnitTolerance = 0.01F;

/// So that whatever reached a threshold reaches it again.
int64_t millionths_below(double value) { return std::llround(std::floor(value * kMillion)); }

float share_from(int64_t value) { return std::clamp(static_cast<float>(from_millionths(value)), 0.0F, 1.0F); }

bool is_unit(std::span<const float> vector, size_t dim) {
  return vector.size() == dim && std::abs(dot(vector, vector) - 1) < kUnitTolerance;
}

template <class T>
std::vector<T> values_of(sqlite::Blob blob) {
  std::vector<T> values(blob.size() / sizeof(T));
  std::copy_n(blob.begin(), values.size() * sizeof(T), reinterpret_cast<std::byte*>(values.data()));
  return values;
}

/// What `read` makes of each row.
template <class Read>
auto collect(Statement& rows, Read read) {
  std::vector<decltype(read(rows))> values;
  rows.for_each_row([&](const Statement& row) { values.push_back(read(row)); });
  return values;
}

template <class T>
std::optional<T> first_of(std::vector<T> values) {
  return values.empty() ? std::nullopt : std::optional(std::move(values.front()));
}

int64_t integer_in(const Statement& row) { return row.integer(0); }
std::string bytes_in(const Statement& row) { return std::string(row.text(0)); }
KnownFile file_in(const Statement& row) { return {row.text(0), std::string(row.text(1)), std::string(row.text(2))}; }

}  // namespace

ScanIndex::ScanIndex(std::unique_ptr<Database> database, const EmbedderId& embedder)
    : database_(std::move(database)), dim_(embedder.dim) {
  {
    Statement about(*database_, "SELECT name, sha256 FROM about");
    if (!about.next()) throw database_->damaged("it names no embedder");
    if (embedder_hash_of(about.text(1)) != embedder.sha256) {
      throw Error(Errc::wrong_model, file(),
                  fmt::format("its tracks were embedded with {}, not {}; use that pack, or another index",
                              about.text(0), embedder.name));
    }
  }
  sqlite::Transaction moment = snapshot();
  has_stand_ins_ = is_outdated(*database_);
  if (has_stand_ins_) add_stand_in_tables(*database_);
  moment.commit();
}

std::unique_ptr<ScanIndex> ScanIndex::open(const fs::path& file, const EmbedderId& embedder) {
  return std::make_unique<ScanIndex>(std::make_unique<Database>(file, kIndexFormat), embedder);
}

std::unique_ptr<ScanIndex> ScanIndex::open_or_create(const fs::path& file, const EmbedderId& embedder) {
  if (std::error_code ignored; !fs::exists(file, ignored))
    Database::create(file, kIndexFormat, [&](Database& database) { create_index_tables(database, embedder); });
  return open(file, embedder);
}

std::unique_ptr<ScanIndex> ScanIndex::temporary(const EmbedderId& embedder, sqlite::Scratch place) {
  auto database = std::make_unique<Database>(kIndexFormat, place);
  create_index_tables(*database, embedder);
  auto index = std::make_unique<ScanIndex>(std::move(database), embedder);
  index->is_temporary_ = true;
  return index;
}

Statement& ScanIndex::statement(const char* sql) { return statements_.try_emplace(sql, *database_, sql).first->second; }

void ScanIndex::upgrade_if_free() {
  if (!has_stand_ins_) return;
  if (is_outdated(*database_)) {
    write_if_free([] {});
    return;
  }
  drop_stand_in_tables(*database_);
  has_stand_ins_ = false;
}

void ScanIndex::write(const std::function<void()>& change) {
  if (!is_writable()) throw Error(Errc::io, file(), "the index is read-only; it can be asked, but not changed");
  sqlite::Transaction transaction(*database_, sqlite::Transaction::Kind::write);
  upgrade();
  change();
  transaction.commit();
  has_stand_ins_ = false;
}

bool ScanIndex::write_if_free(const std::function<void()>& change) {
  const bool has_written = database_->write_if_free([&] {
    upgrade();
    change();
  });
  has_stand_ins_ = has_stand_ins_ && !has_written;
  return has_written;
}

// If the transaction is rolled back, the stand-ins return.
void ScanIndex::upgrade() {
  if (!has_stand_ins_) return;
  drop_stand_in_tables(*database_);
  upgrade_index(*database_);
}

// The new copy is made in a file without a name, since an index can be far larger than memory.
void ScanIndex::compact() { database_->execute("PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = MEMORY"); }

std::optional<KnownFile> ScanIndex::known_file(const fs::path& media) {
  return first_of(collect(
      statement("SELECT path, stamp, fingerprint FROM files WHERE path = ?").with(as_blob(index_path(media).native())),
      file_in));
}

void ScanIndex::for_each_file(const FileFilter& is_wanted, const std::function<void(KnownFile)>& visit) {
  statement("SELECT path, stamp, fingerprint FROM files").with().for_each_row([&](const Statement& row) {
    if (!is_wanted || is_wanted(row.text(2))) visit(file_in(row));
  });
}

bool ScanIndex::has_file_with(std::string_view fingerprint) {
  return !collect(statement("SELECT 1 FROM files WHERE fingerprint = ? LIMIT 1").with(fingerprint), integer_in).empty();
}

void ScanIndex::add_file(const NewFile& file) {
  statement("INSERT OR REPLACE INTO files VALUES (?, ?, ?)")
      .with(as_blob(index_path(file.path).native()), file.stamp, file.fingerprint)
      .run();
  statement("INSERT OR REPLACE INTO contents VALUES (?, ?, ?, ?)")
      .with(file.fingerprint, file.size, file.stamp, file.content)
      .run();
  for (const std::string& other : file.same_content)
    statement("UPDATE contents SET content = ? WHERE fingerprint = ?").with(file.content, other).run();
}

std::vector<KnownFile> ScanIndex::unknown_contents(int64_t size) {
  return collect(statement("SELECT '', stamp, fingerprint FROM contents c WHERE size = ? AND content IS NULL AND ("
                           "EXISTS (SELECT 1 FROM erasures e WHERE e.fingerprint = c.fingerprint) OR "
                           "EXISTS (SELECT 1 FROM scans s CROSS JOIN tracks t ON scan = s.id CROSS JOIN corrections "
                           "ON track = t.id WHERE s.fingerprint = c.fingerprint))")
                     .with(size),
                 file_in);
}

std::vector<std::string> ScanIndex::fingerprints_like(const std::string& fingerprint) {
  return collect(statement("SELECT ?1 UNION SELECT b.fingerprint FROM contents a JOIN contents b USING (size, content) "
                           "WHERE a.fingerprint = ?1")
                     .with(fingerprint),
                 bytes_in);
}

std::vector<StoredScan> ScanIndex::read_scans(Statement& rows) {
  return collect(rows, [](const Statement& row) {
    return StoredScan{row.integer(0),
                      std::string(row.text(1)),
                      std::string(row.text(2)),
                      std::string(row.text(3)),
                      {row.integer(4) != 0, from_millionths(row.integer(5)), std::string(row.text(6))}};
  });
}

std::vector<StoredScan> ScanIndex::scans_of(std::string_view fingerprint) {
  return read_scans(statement("SELECT id, fingerprint, settings, scanner, is_photo, microseconds, damage FROM scans "
                              "LEFT JOIN scanners ON scan = id WHERE fingerprint = ?")
                        .with(fingerprint));
}

std::optional<StoredScan> ScanIndex::scan(int64_t id) {
  return first_of(
      read_scans(statement("SELECT id, fingerprint, settings, scanner, is_photo, microseconds, damage FROM scans "
                           "LEFT JOIN scanners ON scan = id WHERE id = ?")
                     .with(id)));
}

std::vector<int64_t> ScanIndex::all_scans() {
  return collect(statement("SELECT id FROM scans ORDER BY id").with(), integer_in);
}

size_t ScanIndex::count_older(std::string_view scanner) {
  return collect(
             statement("SELECT count(*) FROM scans LEFT JOIN scanners ON scan = id WHERE CASE WHEN scanner IS NOT ? "
                       "THEN fingerprint IN (SELECT fingerprint FROM files) END")
                 .with(scanner),
             integer_in)
      .at(0);
}

int64_t ScanIndex::add_scan(const StoredScan& about, const ScanRecord& record) {
  // An id is never used again, or a question that is under way would mix two scans.
  const int64_t scan = database_->integer("SELECT ifnull(max(id), 0) + 1 FROM scans");
  for (const StoredScan& earlier : scans_of(about.fingerprint)) {
    if (earlier.settings == about.settings) remove_scan(earlier.id);
  }
  const ScanSummary& summary = record.summary;
  statement("INSERT INTO scans VALUES (?, ?, ?, ?, ?, ?)")
      .with(scan, about.fingerprint, about.settings, int64_t{summary.is_photo}, millionths(summary.duration),
            summary.damage)
      .run();
  statement("INSERT INTO scanners VALUES (?, ?)").with(scan, about.scanner).run();
  for (int64_t part = 0; const Spool::Piece piece : record.frames)
    statement("INSERT INTO frames VALUES (?, ?, ?)").with(scan, part++, as_blob(record.spool.read(piece))).run();
  for (const TrackRecord& track : record.tracks) add_track(scan, track, record.spool);
  return scan;
}

void ScanIndex::remove_scan(int64_t id) {
  for (const char* sql :
       {"DELETE FROM frames WHERE scan = ?", "DELETE FROM tracks WHERE scan = ?", "DELETE FROM scans WHERE id = ?"})
    statement(sql).with(id).run();
}

void ScanIndex::add_track(int64_t scan, const TrackRecord& track, const Spool& spool) {
  statement("INSERT INTO tracks VALUES (NULL, ?, ?, ?, ?, ?)")
      .with(scan, track.number, millionths(track.quality), as_blob(track.spans), as_blob(track.vector))
      .run();
  const int64_t id = database_->last_id();
  if (track.crop) {
    statement("INSERT INTO crops VALUES (?, ?, ?)")
        .with(id, as_blob(track.crop->landmarks), as_blob(spool.read(track.crop->jpeg)))
        .run();
  }
  if (const auto& [clarity, is_clear, forerunner] = track.traits;
      track.is_doubtful || track.traits != usual_traits(track.quality)) {
    statement("INSERT INTO traits VALUES (?, ?, ?, ?, ?)")
        .with(id, int64_t{track.is_doubtful}, millionths(clarity), int64_t{is_clear}, forerunner)
        .run();
  }
  if (track.group != 0) set_group({id, track.group, track.is_exemplar});
  for (const Correction& correction : track.corrections) correct(id, correction);
}

// No statement is left at a row while `sink` works, since that would keep other processes from writing.
FrameSource ScanIndex::frames(int64_t scan) {
  return [this, scan](const FrameSink& sink) {
    for (int64_t part = 0;; ++part) {
      const std::optional<std::string> run = first_of(
          collect(statement("SELECT boxes FROM frames WHERE scan = ? AND part = ?").with(scan, part), bytes_in));
      if (!run) return;
      if (!unpack_frames(*run, sink)) throw database_->damaged("a scan's frames are cut short");
    }
  };
}

// A scan's tracks have rising ids, and reading a range of a table is cheaper than a join's search for every row.
template <class Read>
void ScanIndex::add_to(std::span<TrackRecord> tracks, const char* sql, Read read) {
  if (tracks.empty()) return;
  statement(sql).with(tracks.front().id, tracks.back().id).for_each_row([&](const Statement& row) {
    for (TrackRecord& track : std::ranges::equal_range(tracks, row.integer(0), {}, &TrackRecord::id)) read(row, track);
  });
}

std::vector<TrackRecord> ScanIndex::bare_tracks(int64_t scan) {
  Statement& rows =
      statement("SELECT id, number, spans, vector, quality FROM tracks WHERE scan = ? ORDER BY number").with(scan);
  std::vector<TrackRecord> found = collect(rows, [&](const Statement& row) {
    const auto quality = static_cast<float>(from_millionths(row.integer(4)));
    TrackRecord track{row.integer(0), row.integer(1),       values_of<Span>(row.blob(2)), values_of<float>(row.blob(3)),
                      quality,        usual_traits(quality)};
    if (!is_unit(track.vector, dim_) || !are_sound(track.spans)) throw database_->damaged("a track makes no sense");
    return track;
  });
  add_to(found, "SELECT track, doubtful, clarity, clear, forerunner FROM traits WHERE track BETWEEN ? AND ?",
         [](const Statement& row, TrackRecord& track) {
           track.is_doubtful = row.integer(1) != 0;
           track.traits = {share_from(row.integer(2)), row.integer(3) != 0, row.integer(4)};
         });
  return found;
}

std::vector<TrackRecord> ScanIndex::tracks(int64_t scan) {
  std::vector<TrackRecord> found = bare_tracks(scan);
  add_to(found, "SELECT track, number, leads FROM strangers WHERE track BETWEEN ? AND ?",
         [](const Statement& row, TrackRecord& track) {
           track.group = row.integer(1);
           track.is_exemplar = row.integer(2) != 0;
         });
  add_to(found, "SELECT track, mark, confirms, start, stop FROM corrections WHERE track BETWEEN ? AND ?",
         [](const Statement& row, TrackRecord& track) {
           const Span span{from_millionths(row.integer(3)), from_millionths(row.integer(4))};
           track.corrections.push_back({row.integer(1), row.integer(2) != 0, span});
         });
  return found;
}

std::optional<int64_t> ScanIndex::scan_of(int64_t track) {
  return first_of(collect(statement("SELECT scan FROM tracks WHERE id = ?").with(track), integer_in));
}

std::vector<float> ScanIndex::vector_of(int64_t track) {
  std::vector<float> vector;
  statement("SELECT vector FROM tracks WHERE id = ?").with(track).for_each_row([&](const Statement& row) {
    vector = values_of<float>(row.blob(0));
    if (!is_unit(vector, dim_)) throw database_->damaged("a track makes no sense");
  });
  return vector;
}

size_t ScanIndex::track_count() { return database_->integer("SELECT count(*) FROM tracks"); }

std::optional<StoredCrop> ScanIndex::crop(int64_t track) {
  return first_of(
      collect(statement("SELECT jpeg, landmarks FROM crops WHERE track = ?").with(track), [&](const Statement& row) {
        StoredCrop crop{bytes_in(row)};
        if (row.blob(1).size() != sizeof crop.landmarks) throw database_->damaged("a crop makes no sense");
        std::memcpy(crop.landmarks.data(), row.blob(1).data(), sizeof crop.landmarks);
        return crop;
      }));
}

void ScanIndex::drop_matches_of(int64_t track) {
  statement("DELETE FROM matches WHERE scan = (SELECT scan FROM tracks WHERE id = ?)").with(track).run();
}

void ScanIndex::correct(int64_t track, const Correction& correction) {
  const int64_t start = millionths(correction.span.from);
  const int64_t stop = millionths(correction.span.to);
  statement("DELETE FROM corrections WHERE track = ? AND mark = ? AND start >= ? AND stop <= ?")
      .with(track, correction.mark, start, stop)
      .run();
  statement("INSERT INTO corrections SELECT id, ?, ?, ?, ? FROM tracks WHERE id = ?")
      .with(correction.mark, start, stop, int64_t{correction.confirms}, track)
      .run();
  drop_matches_of(track);
}

void ScanIndex::erase(int64_t track) {
  drop_matches_of(track);
  statement("DELETE FROM tracks WHERE id = ?").with(track).run();
}

void ScanIndex::add_erasure(std::string_view fingerprint, std::string_view places) {
  if (!places.empty()) statement("INSERT INTO erasures VALUES (?, ?)").with(fingerprint, as_blob(places)).run();
}

void ScanIndex::copy_erasures(std::string_view from, std::string_view to) {
  statement(
      "INSERT INTO erasures SELECT ?2, boxes FROM erasures WHERE fingerprint = ?1 "
      "EXCEPT SELECT ?2, boxes FROM erasures WHERE fingerprint = ?2")
      .with(from, to)
      .run();
}

std::vector<std::string> ScanIndex::erasures(std::string_view fingerprint) {
  return collect(statement("SELECT boxes FROM erasures WHERE fingerprint = ?").with(fingerprint), bytes_in);
}

void ScanIndex::add_forgetting(const Forgetting& forgetting) {
  statement("INSERT INTO forgotten VALUES (NULL, ?, ?)").with(forgetting.mark, millionths(forgetting.threshold)).run();
}

std::vector<Forgetting> ScanIndex::forgettings(size_t known) {
  return collect(statement("SELECT mark, threshold FROM forgotten ORDER BY id LIMIT -1 OFFSET ?")
                     .with(static_cast<int64_t>(known)),
                 [](const Statement& row) {
                   return Forgetting{row.integer(0), static_cast<float>(from_millionths(row.integer(1)))};
                 });
}

int64_t ScanIndex::last_group() { return database_->integer("SELECT strangers FROM about"); }
int64_t ScanIndex::last_grouped_track() { return database_->integer("SELECT last_track FROM grouped"); }
int64_t ScanIndex::last_track() { return database_->integer("SELECT max(id) FROM tracks"); }

std::vector<int64_t> ScanIndex::scans_with_tracks_after(int64_t track) {
  return collect(statement("SELECT DISTINCT scan FROM tracks NOT INDEXED WHERE id > ?").with(track), integer_in);
}

void ScanIndex::set_group(const GroupedTrack& track) {
  statement("INSERT OR REPLACE INTO strangers SELECT id, ?, ? FROM tracks WHERE id = ?")
      .with(track.group, int64_t{track.is_exemplar}, track.track)
      .run();
}

void ScanIndex::add_groups(std::span<const GroupedTrack> tracks, int64_t last_grouped) {
  int64_t last = last_group();
  for (const GroupedTrack& track : tracks) {
    set_group(track);
    last = std::max(last, track.group);
  }
  statement("UPDATE about SET strangers = ?").with(last).run();
  statement("UPDATE grouped SET last_track = ?").with(last_grouped).run();
}

void ScanIndex::for_each_exemplar(const ExemplarVisitor& visit) {
  const int64_t last = last_group();
  Statement& rows = statement(
      "SELECT s.number, vector, ifnull(clarity, 1000000), id FROM strangers s CROSS JOIN tracks ON s.track = id "
      "LEFT JOIN traits t ON t.track = id WHERE leads AND s.track > ? ORDER BY s.track LIMIT ?");
  for (int64_t reached = 0, from = -1; std::exchange(from, reached) != reached;) {
    rows.with(from, kExemplarsAPage).for_each_row([&](const Statement& row) {
      const std::vector<float> vector = values_of<float>(row.blob(1));
      if (!is_unit(vector, dim_) || row.integer(0) < 1 || (row.integer(0) > last && row.integer(0) > last_group()))
        throw database_->damaged("a track makes no sense");
      visit(row.integer(0), vector, share_from(row.integer(2)));
      reached = row.integer(3);
    });
  }
}

int64_t ScanIndex::whole_group(int64_t number) {
  return first_of(collect(statement("SELECT whole FROM merged WHERE number = ?").with(number), integer_in))
      .value_or(number);
}

bool ScanIndex::has_group(int64_t number) {
  return !collect(statement("SELECT 1 FROM strangers WHERE number = ? LIMIT 1").with(number), integer_in).empty();
}

void ScanIndex::for_each_grouped(int64_t first, int64_t last, const std::function<void(int64_t, int64_t)>& visit) {
  statement("SELECT track, number FROM strangers WHERE track BETWEEN ? AND ?")
      .with(first, last)
      .for_each_row([&](const Statement& row) { visit(row.integer(0), row.integer(1)); });
}

std::optional<std::string> ScanIndex::matches(int64_t scan, int64_t gallery) {
  return first_of(
      collect(statement("SELECT tracks FROM matches WHERE scan = ? AND gallery = ?").with(scan, gallery), bytes_in));
}

void ScanIndex::for_each_scans_matches(
    int64_t gallery, const std::function<void(std::string_view, std::optional<std::string_view>)>& visit) {
  statement("SELECT fingerprint, tracks FROM scans NOT INDEXED LEFT JOIN matches ON scan = id AND gallery = ?")
      .with(gallery)
      .for_each_row([&](const Statement& row) {
        visit(row.text(0), row.is_null(1) ? std::nullopt : std::optional(row.text(1)));
      });
}

void ScanIndex::set_matches(int64_t scan, int64_t gallery, std::string_view matches) {
  statement("INSERT OR REPLACE INTO matches SELECT id, ?, ? FROM scans WHERE id = ?")
      .with(gallery, as_blob(matches), scan)
      .run();
}

void ScanIndex::clear_matches() { database_->execute("DELETE FROM matches"); }

float ScanIndex::last_threshold() {
  return static_cast<float>(from_millionths(database_->integer("SELECT ifnull(threshold, 1000000) FROM about")));
}

bool ScanIndex::is_last_threshold(float threshold) {
  return database_->integer("SELECT ifnull(threshold, 1000000) FROM about") == millionths_below(threshold);
}

void ScanIndex::set_last_threshold(float threshold) {
  statement("UPDATE about SET threshold = ?").with(millionths_below(threshold)).run();
}

}  // namespace l1face
