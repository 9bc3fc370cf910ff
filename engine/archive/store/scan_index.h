// What scans have found, in one SQLite file or in memory, so that nothing has to be decoded twice. It holds
// strangers' faces, so only its owner may read it. One thread at a time uses a ScanIndex.
#pragma once

#include <algorithm>
#include <memory>

#include "engine/archive/store/checkpoints.h"
#include "engine/archive/store/decisions.h"
#include "engine/archive/store/index_schema.h"
#include "engine/archive/store/pictures.h"

namespace l1face {

struct StoredScan {
  int64_t id = 0;
  int64_t picture = 0;
  std::string settings;
  std::string scanner;  ///< Empty if it is from before that was kept, or from before a migration.
  ScanSummary summary;
};

/// In place of the scanner of a scan that lacks faces whose erasure has been lifted. It answers until it is replaced.
inline constexpr std::string_view kLiftedScanner = "lifted";

/// That a person was erased, for the scans that were running then.
struct ErasedPerson {
  int64_t change = 0;
  int64_t lasting_id = 0;
  std::optional<float> threshold{};
};

/// What a scan's tracks matched in a gallery, as docs/formats.md lays it out.
struct KeptMatches {
  std::string people;
  std::string tracks;
  std::string named;
};

struct Exemplar {
  std::vector<float> vector;
  float clarity = 1;
  float quality = 1;

  FaceSet face(const Likeness& likeness) const { return likeness.face(vector, clarity, quality); }
};

/// That a group is surely or maybe someone, as in a Verdict.
struct GroupVerdict {
  int64_t group = 0;
  int64_t lasting_id = 0;
  double margin = 0;
};

struct KeptVerdicts {
  int64_t key = 0;  ///< Stands for the gallery and the index's edition.
  std::vector<GroupVerdict> groups{};
};

/// A scan's own tracks have ids that follow each other, and reading a range of a table is cheaper than a join's search
/// for every row. Each drawn one came later, and is a range by itself.
template <class Tracks, class Visit>
void for_each_id_range(const Tracks& tracks, Visit visit) {
  const auto drawn = std::ranges::partition_point(tracks, [](const auto& it) { return it.number < kFirstDrawnNumber; });
  if (drawn != tracks.begin()) visit(tracks.front().id, (drawn - 1)->id);
  for (auto track = drawn; track != tracks.end(); ++track) visit(track->id, track->id);
}

/// Within a write. Returns its id.
int64_t insert_track(sqlite::Database& index, int64_t scan, const TrackRecord& track,
                     const std::optional<StoredCrop>& crop);

class ScanIndex {
 public:
  /// Takes any embedder's.
  static std::shared_ptr<ScanIndex> open(const std::filesystem::path& file);
  /// Does nothing if there is such a file.
  static void create(const std::filesystem::path& file, const EmbedderId& embedder);
  /// One that is gone with this object.
  static std::shared_ptr<ScanIndex> temporary(const EmbedderId& embedder, sqlite::Scratch place);

  explicit ScanIndex(std::unique_ptr<sqlite::Database> database, bool is_temporary = false);

  const std::filesystem::path& file() const { return database_->file(); }
  bool is_writable() const { return database_->is_writable(); }
  bool is_temporary() const { return is_temporary_; }
  const EmbedderId& embedder() const { return embedder_; }
  /// For a write that has replaced every vector.
  void set_embedder(const EmbedderId& embedder);
  /// Whether it has to be opened again, since another program has upgraded or migrated the file.
  bool is_stale();

  sqlite::Database& database() { return *database_; }
  Pictures pictures() { return Pictures(*database_); }
  Decisions decisions() { return Decisions(*database_); }
  Checkpoints checkpoints() { return Checkpoints(*database_); }

  /// Changes whenever another connection writes.
  int64_t revision() { return database_->revision(); }
  /// Until it goes, reading sees one moment, and is faster. Writers wait, so keep it brief.
  sqlite::Transaction snapshot() { return {*database_, sqlite::Transaction::Kind::read}; }
  /// Every member that changes the index is called within one of these, whose changes happen together or not at all.
  void write(const std::function<void()>& change);
  bool write_if_free(const std::function<void()>& change);
  /// If faces have been removed since it was last called, wipes the file, so that no page keeps a copy.
  void wipe();

  // Scans.

  std::vector<StoredScan> scans_of(int64_t picture);
  std::vector<int64_t> all_scans();
  /// Empty if it has been replaced meanwhile.
  std::optional<StoredScan> scan(int64_t id);
  /// How many scans of pictures that are not gone are by another scanner.
  size_t count_older(std::string_view scanner);
  /// Replaces the picture's scan with those settings, if there is one, and binds its decisions.
  int64_t add_scan(const StoredScan& about, const ScanRecord& record, std::span<const DrawnFace> drawn = {});
  void remove_scan(int64_t id);
  /// For two that have turned out to be one. Where both have a scan with the same settings, that of `whole` stays.
  void merge_pictures(int64_t part, int64_t whole);
  FrameSource frames(int64_t scan) { return stored_frames(*database_, scan); }

  // Tracks.

  /// By their numbers, and without their crops.
  std::vector<TrackRecord> tracks(int64_t scan);
  /// The same, without their groups. It is faster.
  std::vector<TrackRecord> ungrouped_tracks(int64_t scan);
  /// These give nothing for a track that is gone.
  std::optional<int64_t> scan_of(int64_t track);
  std::vector<float> vector_of(int64_t track);
  void add_times(int64_t track, std::vector<InView>& times);
  std::vector<Decision> decisions_on(int64_t track);
  std::optional<StoredCrop> crop(int64_t track);
  size_t track_count();

  // Erasures.

  /// Returns the change that the erased tracks' decisions are to belong to.
  int64_t add_erasure(int64_t lasting_id = 0, std::optional<float> threshold = {});
  int64_t last_erasure();
  std::vector<ErasedPerson> people_erased_after(int64_t change);

  // Groups, as they were made. Decisions and notes may say otherwise.

  int64_t last_group();
  /// The tracks up to this id have all been grouped.
  int64_t last_grouped_track();
  int64_t last_track();
  std::vector<int64_t> scans_with_tracks_after(int64_t track);
  void add_groups(std::span<const GroupedTrack> tracks, int64_t last_grouped);
  /// Of the tracks with ids from `first` to `last`.
  void for_each_grouped(int64_t first, int64_t last, const std::function<void(int64_t track, int64_t group)>& visit);
  std::vector<int64_t> tracks_in(int64_t group);
  using ExemplarVisitor = std::function<void(int64_t group, const Exemplar&)>;
  /// Passes over one that cannot be compared. Its group may be 0.
  void visit_face(int64_t track, const ExemplarVisitor& visit);
  /// These two go by decisions too. `unkept` count as if they had been added.
  void for_each_exemplar(const ExemplarVisitor& visit, std::span<const GroupedTrack> unkept = {});
  std::set<int64_t> scans_with(std::span<const int64_t> groups, size_t most_tracks = INT32_MAX);

  // What tracks matched in the gallery with this key.

  std::optional<std::string> matches(int64_t scan, int64_t gallery);
  /// `people` is empty for a scan that has none.
  void for_each_scans_people(int64_t gallery,
                             const std::function<void(int64_t picture, std::optional<std::string_view> people)>& visit);
  /// Whatever the gallery was.
  void for_each_scans_names(const std::function<void(int64_t scan, std::string_view named)>& visit);
  void set_matches(int64_t scan, int64_t gallery, const KeptMatches& matches);

  /// Goes up when the groups may get other names from the same gallery.
  int64_t edition();
  /// The last that were kept, by the default options.
  KeptVerdicts verdicts();
  void set_verdicts(const KeptVerdicts& verdicts);

  /// What gave the names of the last scan, rounded so that it gives no fewer.
  NamingOptions last_naming();
  /// Writes only if the index is free.
  void note_naming(const NamingOptions& naming);

 private:
  sqlite::Statement& statement(const char* sql) { return database_->prepared(sql); }
  template <class Read>
  void add_to(std::span<TrackRecord> tracks, const char* sql, Read read);
  std::vector<float> unit_vector_in(sqlite::Blob blob) const;
  void visit_row(const sqlite::Statement& row, int64_t group, const ExemplarVisitor& visit) const;
  void add_track(int64_t scan, const TrackRecord& track, const Spool& spool);
  void set_group(const GroupedTrack& track);

  std::unique_ptr<sqlite::Database> database_;
  EmbedderId embedder_;
  bool is_temporary_;
};

}  // namespace l1face
