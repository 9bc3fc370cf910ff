#include "engine/archive/store/scan_index.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/archive/store/drawn_faces.h"
#include "engine/core/vectors.h"
#include "engine/gallery/gallery_schema.h"
#include "engine/people/store_header.h"
#include "engine/vision/clarity.h"

namespace l1face {
namespace {

namespace fs = std::filesystem;
using sqlite::as_blob;
using sqlite::bytes_in;
using sqlite::Database;
using sqlite::integer_in;
using sqlite::Statement;

/// Exemplars that are read under one lock. More would hold writers up for longer.
constexpr int64_t kExemplarsAPage = 4096;
/// Of a stored vector's squared length from 1. Rounding stays far below it.
constexpr float kUnitTolerance = 0.01F;

/// So that whatever reached a threshold reaches it again.
int64_t millionths_below(double value) { return std::llround(std::floor(value * kMillion)); }

float share_from(int64_t value) { return std::clamp(static_cast<float>(from_millionths(value)), 0.0F, 1.0F); }

template <class T>
std::vector<T> values_of(sqlite::Blob blob) {
  std::vector<T> values(blob.size() / sizeof(T));
  std::copy_n(blob.begin(), values.size() * sizeof(T), reinterpret_cast<std::byte*>(values.data()));
  return values;
}

StoredScan scan_in(const Statement& row) {
  return {row.integer(0),
          row.integer(1),
          std::string(row.text(2)),
          std::string(row.text(3)),
          {row.integer(4) != 0, from_millionths(row.integer(5)), std::string(row.text(6))}};
}

}  // namespace

ScanIndex::ScanIndex(std::unique_ptr<Database> database, bool is_temporary)
    : database_(std::move(database)), embedder_(header_of(*database_).embedder), is_temporary_(is_temporary) {}

std::shared_ptr<ScanIndex> ScanIndex::open(const fs::path& file) {
  return std::make_shared<ScanIndex>(std::make_unique<Database>(file, kIndexFormat));
}

void ScanIndex::create(const fs::path& file, const EmbedderId& embedder) {
  if (std::error_code ignored; !fs::exists(file, ignored))
    Database::create(file, kIndexFormat, [&](Database& database) { create_index_tables(database, embedder); });
}

std::shared_ptr<ScanIndex> ScanIndex::temporary(const EmbedderId& embedder, sqlite::Scratch place) {
  auto database = std::make_unique<Database>(kIndexFormat, place);
  create_index_tables(*database, embedder);
  return std::make_shared<ScanIndex>(std::move(database), true);
}

void ScanIndex::set_embedder(const EmbedderId& embedder) {
  l1face::set_embedder(*database_, embedder);
  embedder_ = embedder;
}

bool ScanIndex::is_stale() {
  return database_->is_stale() || header_of(*database_).embedder.sha256 != embedder_.sha256;
}

// Another program may have migrated the file.
void ScanIndex::write(const std::function<void()>& change) {
  database_->write([&] {
    require_embedder(*database_, embedder_);
    change();
  });
}

bool ScanIndex::write_if_free(const std::function<void()>& change) {
  return database_->write_if_free([&] { write(change); });
}

// A new copy is made in a file without a name, since an index can be far larger than memory.
void ScanIndex::wipe() {
  const int64_t removals = database_->integer("SELECT unwiped FROM about");
  if (removals == 0) return;
  database_->wipe(sqlite::Scratch::disk);
  statement("UPDATE about SET unwiped = max(unwiped - ?, 0)").with(removals).run();
}

std::vector<StoredScan> ScanIndex::scans_of(int64_t picture) {
  return statement("SELECT * FROM scans WHERE picture = ?").with(picture).collect(scan_in);
}

std::optional<StoredScan> ScanIndex::scan(int64_t id) {
  return statement("SELECT * FROM scans WHERE id = ?").with(id).first(scan_in);
}

std::vector<int64_t> ScanIndex::all_scans() {
  return statement("SELECT id FROM scans ORDER BY id").with().collect(integer_in);
}

size_t ScanIndex::count_older(std::string_view scanner) {
  return statement(
             "SELECT count(*) FROM scans WHERE scanner <> ? AND picture NOT IN (SELECT id FROM pictures WHERE gone IS "
             "NOT NULL)")
      .with(scanner)
      .first(integer_in)
      .value_or(0);
}

int64_t ScanIndex::add_scan(const StoredScan& about, const ScanRecord& record, std::span<const DrawnFace> drawn) {
  for (const StoredScan& earlier : scans_of(about.picture)) {
    if (earlier.settings == about.settings) remove_scan(earlier.id);
  }
  const ScanSummary& summary = record.summary;
  statement("INSERT INTO scans VALUES (NULL, ?, ?, ?, ?, ?, ?)")
      .with(about.picture, about.settings, about.scanner, int64_t{summary.is_photo}, millionths(summary.duration),
            summary.damage)
      .run();
  const int64_t scan = database_->last_id();
  for (int64_t part = 0; const Spool::Piece piece : record.frames)
    statement("INSERT INTO frames VALUES (?, ?, ?)").with(scan, part++, as_blob(record.spool.read(piece))).run();
  for (const TrackRecord& track : record.tracks) add_track(scan, track, record.spool);
  for (const DrawnFace& face : drawn) DrawnFaces(*database_).add(scan, face);
  decisions().bind(about.picture);
  start_edition(*database_);
  return scan;
}

void ScanIndex::remove_scan(int64_t id) {
  for (const char* sql :
       {"DELETE FROM frames WHERE scan = ?", "DELETE FROM tracks WHERE scan = ?", "DELETE FROM scans WHERE id = ?"})
    statement(sql).with(id).run();
  statement("UPDATE about SET unwiped = unwiped + 1").with().run();
  start_edition(*database_);
}

void ScanIndex::merge_pictures(int64_t part, int64_t whole) {
  for (const char* sql :
       {"UPDATE OR IGNORE scans SET picture = ?2 WHERE picture = ?1",
        "UPDATE decisions SET picture = ?2 WHERE picture = ?1", "UPDATE keys SET picture = ?2 WHERE picture = ?1",
        "UPDATE paths SET picture = ?2 WHERE picture = ?1"})
    statement(sql).with(part, whole).run();
  for (const StoredScan& repeated : scans_of(part)) {
    const std::set<int64_t> groups = decisions().groups_with_exemplars_in(repeated.id);
    remove_scan(repeated.id);
    decisions().keep_exemplars(groups);
  }
  pictures().remove(part);
  decisions().bind(whole);
}

int64_t insert_track(Database& index, int64_t scan, const TrackRecord& track, const std::optional<StoredCrop>& crop) {
  index.prepared("INSERT INTO tracks VALUES (NULL, ?, ?, ?, ?, ?)")
      .with(scan, track.number, millionths(track.quality), as_blob(track.spans), as_blob(track.vector))
      .run();
  const int64_t id = index.last_id();
  // A track may be drawn in one change with a gallery, which has a table of that name too.
  const bool is_attached = track.number >= kFirstDrawnNumber &&
                           index.integer("SELECT count(*) FROM pragma_database_list WHERE name = 'other'") != 0;
  if (crop) {
    index.prepared(is_attached ? "INSERT INTO other.crops VALUES (?, ?, ?)" : "INSERT INTO crops VALUES (?, ?, ?)")
        .with(id, as_blob(crop->landmarks), as_blob(crop->jpeg))
        .run();
  }
  if (const auto& [clarity, is_clear, forerunner] = track.traits;
      track.is_doubtful || track.traits != usual_traits(track.quality)) {
    index.prepared("INSERT INTO traits VALUES (?, ?, ?, ?, ?)")
        .with(id, int64_t{track.is_doubtful}, millionths(clarity), int64_t{is_clear}, forerunner)
        .run();
  }
  return id;
}

void ScanIndex::add_track(int64_t scan, const TrackRecord& track, const Spool& spool) {
  std::optional<StoredCrop> crop;
  if (track.crop) crop = {spool.read(track.crop->jpeg), track.crop->landmarks};
  const int64_t id = insert_track(*database_, scan, track, crop);
  if (track.group != 0) set_group({id, track.group, track.is_exemplar});
}

std::vector<float> ScanIndex::unit_vector_in(sqlite::Blob blob) const {
  std::vector<float> vector = values_of<float>(blob);
  if (vector.size() == embedder_.dim && std::abs(dot(vector, vector) - 1) < kUnitTolerance) return vector;
  throw database_->damaged("a track makes no sense");
}

template <class Read>
void ScanIndex::add_to(std::span<TrackRecord> tracks, const char* sql, Read read) {
  for_each_id_range(tracks, [&](int64_t first, int64_t last) {
    statement(sql).with(first, last).for_each_row([&](const Statement& row) {
      for (TrackRecord& track : std::ranges::equal_range(tracks, row.integer(0), {}, &TrackRecord::id))
        read(row, track);
    });
  });
}

std::vector<TrackRecord> ScanIndex::ungrouped_tracks(int64_t scan) {
  std::vector<TrackRecord> found =
      statement("SELECT id, number, spans, vector, quality FROM tracks WHERE scan = ? ORDER BY number")
          .with(scan)
          .collect([&](const Statement& row) {
            const auto quality = static_cast<float>(from_millionths(row.integer(4)));
            TrackRecord track{
                row.integer(0), row.integer(1),       values_of<Span>(row.blob(2)), unit_vector_in(row.blob(3)),
                quality,        usual_traits(quality)};
            if (!are_sound(track.spans)) throw database_->damaged("a track makes no sense");
            return track;
          });
  add_to(found, "SELECT track, doubtful, clarity, clear, forerunner FROM traits WHERE track BETWEEN ? AND ?",
         [](const Statement& row, TrackRecord& track) {
           track.is_doubtful = row.integer(1) != 0;
           track.traits = {share_from(row.integer(2)), row.integer(3) != 0, row.integer(4)};
         });
  add_to(found,
         "SELECT track, kind, other, start, stop, change FROM decided CROSS JOIN decisions d ON decision = d.id "
         "WHERE track BETWEEN ? AND ? ORDER BY change, d.id",
         [](const Statement& row, TrackRecord& track) { track.decisions.push_back(decision_in(row, 1)); });
  return found;
}

std::vector<TrackRecord> ScanIndex::tracks(int64_t scan) {
  std::vector<TrackRecord> found = ungrouped_tracks(scan);
  add_to(found, "SELECT track, number, leads FROM strangers WHERE track BETWEEN ? AND ?",
         [](const Statement& row, TrackRecord& track) {
           track.group = row.integer(1);
           track.is_exemplar = row.integer(2) != 0;
         });
  return found;
}

std::optional<int64_t> ScanIndex::scan_of(int64_t track) {
  return statement("SELECT scan FROM tracks WHERE id = ?").with(track).first(integer_in);
}

std::vector<float> ScanIndex::vector_of(int64_t track) {
  return statement("SELECT vector FROM tracks WHERE id = ?")
      .with(track)
      .first([&](const Statement& row) { return unit_vector_in(row.blob(0)); })
      .value_or(std::vector<float>());
}

void ScanIndex::add_times(int64_t track, std::vector<InView>& times) {
  statement("SELECT scan, spans FROM tracks WHERE id = ?").with(track).for_each_row([&](const Statement& row) {
    const std::vector<Span> spans = values_of<Span>(row.blob(1));
    if (!are_sound(spans)) throw database_->damaged("a track makes no sense");
    for (const Span& span : spans) times.push_back({row.integer(0), span});
  });
}

std::vector<Decision> ScanIndex::decisions_on(int64_t track) {
  return statement(
             "SELECT kind, other, start, stop, change FROM decided CROSS JOIN decisions ON decision = id WHERE track = "
             "? ORDER BY change, id")
      .with(track)
      .collect([](const Statement& row) { return decision_in(row, 0); });
}

std::optional<StoredCrop> ScanIndex::crop(int64_t track) {
  return statement("SELECT jpeg, landmarks FROM crops WHERE track = ?").with(track).first([&](const Statement& row) {
    return read_crop(*database_, row, 0);
  });
}

size_t ScanIndex::track_count() { return database_->integer("SELECT count(*) FROM tracks"); }

int64_t ScanIndex::add_erasure(int64_t lasting_id, std::optional<float> threshold) {
  const int64_t change = decisions().new_change();
  statement("INSERT INTO erasures VALUES (?, strftime('%s'), ?, CASE WHEN ? THEN ? END)")
      .with(change, lasting_id, int64_t{threshold.has_value()}, millionths(threshold.value_or(0)))
      .run();
  return change;
}

int64_t ScanIndex::last_erasure() { return database_->integer("SELECT max(change) FROM erasures"); }

std::vector<ErasedPerson> ScanIndex::people_erased_after(int64_t change) {
  return statement("SELECT change, person, threshold FROM erasures WHERE change > ? AND person <> 0")
      .with(change)
      .collect([](const Statement& row) {
        ErasedPerson erased{row.integer(0), row.integer(1)};
        if (!row.is_null(2)) erased.threshold = from_millionths(row.integer(2));
        return erased;
      });
}

int64_t ScanIndex::last_group() { return database_->integer("SELECT strangers FROM about"); }
int64_t ScanIndex::last_grouped_track() { return database_->integer("SELECT grouped FROM about"); }
int64_t ScanIndex::last_track() { return database_->integer("SELECT max(id) FROM tracks"); }

std::vector<int64_t> ScanIndex::scans_with_tracks_after(int64_t track) {
  return statement("SELECT DISTINCT scan FROM tracks NOT INDEXED WHERE id > ?").with(track).collect(integer_in);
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
  statement("UPDATE about SET strangers = ?, grouped = max(grouped, ?)").with(last, last_grouped).run();
  start_edition(*database_);
}

void ScanIndex::for_each_grouped(int64_t first, int64_t last, const std::function<void(int64_t, int64_t)>& visit) {
  statement("SELECT track, number FROM strangers WHERE track BETWEEN ? AND ?")
      .with(first, last)
      .for_each_row([&](const Statement& row) { visit(row.integer(0), row.integer(1)); });
}

std::vector<int64_t> ScanIndex::tracks_in(int64_t group) {
  return statement("SELECT track FROM strangers WHERE number = ?").with(group).collect(integer_in);
}

// Its first columns are a vector, a clarity and a quality.
void ScanIndex::visit_row(const Statement& row, int64_t group, const ExemplarVisitor& visit) const {
  const float clarity = share_from(row.integer(1));
  if (clarity >= kComparableClarity) visit(group, {unit_vector_in(row.blob(0)), clarity, share_from(row.integer(2))});
}

void ScanIndex::visit_face(int64_t track, const ExemplarVisitor& visit) {
  statement(
      "SELECT vector, ifnull(clarity, 1000000), quality, s.number FROM tracks LEFT JOIN traits t ON t.track = id "
      "LEFT JOIN strangers s ON s.track = id WHERE id = ?")
      .with(track)
      .for_each_row([&](const Statement& row) { visit_row(row, row.integer(3), visit); });
}

void ScanIndex::for_each_exemplar(const ExemplarVisitor& visit, std::span<const GroupedTrack> unkept) {
  std::map<int64_t, int64_t> regrouped = decisions().regrouped_tracks();
  for (const GroupedTrack& track : unkept) {
    if (track.is_exemplar) regrouped.try_emplace(track.track, track.group);
  }
  const int64_t last = last_group();
  Statement& rows = statement(
      "SELECT vector, ifnull(clarity, 1000000), quality, id, s.number FROM strangers s CROSS JOIN tracks ON s.track = "
      "id "
      "LEFT JOIN traits t ON t.track = id WHERE leads AND s.track > ? ORDER BY s.track LIMIT ?");
  for (int64_t reached = 0, from = -1; std::exchange(from, reached) != reached;) {
    rows.with(from, kExemplarsAPage).for_each_row([&](const Statement& row) {
      reached = row.integer(3);
      const int64_t group = row.integer(4);
      if (group < 1 || (group > last && group > last_group())) throw database_->damaged("a track makes no sense");
      if (!regrouped.contains(reached)) visit_row(row, group, visit);
    });
  }
  for (const auto& entry : regrouped) {
    if (entry.second <= 0) continue;
    visit_face(entry.first, [&](int64_t /*own*/, const Exemplar& exemplar) { visit(entry.second, exemplar); });
  }
}

std::set<int64_t> ScanIndex::scans_with(std::span<const int64_t> groups, size_t most_tracks) {
  std::set<int64_t> scans;
  for (const int64_t group : groups) {
    statement(
        "SELECT scan FROM (SELECT track FROM decisions CROSS JOIN decided ON decision = id WHERE kind = ?3 AND other = "
        "?1 "
        "UNION ALL SELECT track FROM strangers WHERE number = ?1 LIMIT ?2) CROSS JOIN tracks ON track = id")
        .with(group, static_cast<int64_t>(most_tracks), static_cast<int64_t>(Decision::Kind::is_stranger))
        .for_each_row([&](const Statement& row) { scans.insert(row.integer(0)); });
  }
  return scans;
}

std::optional<std::string> ScanIndex::matches(int64_t scan, int64_t gallery) {
  return statement("SELECT tracks FROM matches WHERE scan = ? AND gallery = ?").with(scan, gallery).first(bytes_in);
}

void ScanIndex::for_each_scans_people(int64_t gallery,
                                      const std::function<void(int64_t, std::optional<std::string_view>)>& visit) {
  statement("SELECT picture, people FROM scans NOT INDEXED LEFT JOIN matches ON scan = id AND gallery = ?")
      .with(gallery)
      .for_each_row([&](const Statement& row) {
        visit(row.integer(0), row.is_null(1) ? std::nullopt : std::optional(row.text(1)));
      });
}

void ScanIndex::for_each_scans_names(const std::function<void(int64_t, std::string_view)>& visit) {
  statement("SELECT id, named FROM scans NOT INDEXED LEFT JOIN matches ON scan = id")
      .with()
      .for_each_row([&](const Statement& row) { visit(row.integer(0), row.text(1)); });
}

void ScanIndex::set_matches(int64_t scan, int64_t gallery, const KeptMatches& matches) {
  statement("INSERT OR REPLACE INTO matches SELECT id, ?, ?, ?, ? FROM scans WHERE id = ?")
      .with(gallery, as_blob(matches.people), as_blob(matches.tracks), as_blob(matches.named), scan)
      .run();
}

int64_t ScanIndex::edition() { return statement("SELECT edition FROM about").with().first(integer_in).value_or(0); }

KeptVerdicts ScanIndex::verdicts() {
  const auto read = [](const Statement& row) {
    return KeptVerdicts{row.integer(0), values_of<GroupVerdict>(row.blob(1))};
  };
  return statement("SELECT key, groups FROM verdicts").with().first(read).value_or(KeptVerdicts{});
}

void ScanIndex::set_verdicts(const KeptVerdicts& verdicts) {
  statement("DELETE FROM verdicts").with().run();
  statement("INSERT INTO verdicts VALUES (?, ifnull(?, x''))").with(verdicts.key, as_blob(verdicts.groups)).run();
}

NamingOptions ScanIndex::last_naming() {
  NamingOptions naming;
  statement("SELECT threshold, false_alarm FROM about").with().for_each_row([&](const Statement& row) {
    if (!row.is_null(0))
      naming.threshold = std::clamp(static_cast<float>(from_millionths(row.integer(0))), -1.0F, 1.0F);
    if (row.integer(1) > 0 && row.integer(1) < millionths(1)) naming.false_alarm = share_from(row.integer(1));
  });
  return naming;
}

void ScanIndex::note_naming(const NamingOptions& naming) {
  const int64_t has_cosine = naming.threshold ? 1 : 0, cosine = millionths_below(naming.threshold.value_or(0));
  const int64_t share = millionths(naming.false_alarm);
  const auto is_noted = statement("SELECT threshold IS iif(?, ?, NULL) AND false_alarm IS ? FROM about")
                            .with(has_cosine, cosine, share)
                            .first(integer_in);
  if (is_noted == 1) return;
  write_if_free([&] {
    statement("UPDATE about SET threshold = iif(?, ?, NULL), false_alarm = ?").with(has_cosine, cosine, share).run();
  });
}

}  // namespace l1face
