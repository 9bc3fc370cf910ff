// What scans have found, in one SQLite file or in memory, so that nothing has to be decoded twice. It holds
// strangers' faces, so only its owner may read it. One thread at a time uses a ScanIndex.
#pragma once

#include <unordered_map>

#include "engine/archive/annotations.h"
#include "engine/archive/checkpoints.h"
#include "engine/archive/index_schema.h"
#include "engine/archive/places.h"

namespace l1face {

struct KnownFile {
  std::filesystem::path path;
  std::string stamp;  ///< Empty if the file changed while it was being read.
  std::string fingerprint;
};

/// What the index keeps of a file when it first sees it with that stamp.
struct NewFile : KnownFile {
  int64_t size = 0;
  std::string content;
  std::vector<std::string> same_content;  ///< Fingerprints from unknown_contents() that turned out to have it too.
};

struct StoredScan {
  int64_t id = 0;
  std::string fingerprint;
  std::string settings;
  std::string scanner;  ///< Empty if it is from before that was kept.
  ScanSummary summary;
};

/// An index keeps cosines in millionths.
inline constexpr float kStoredCosineError = 2e-6F;

/// That a person was forgotten, for the scans that were running then.
struct Forgetting {
  int64_t mark = 0;
  float threshold = 0;
};

/// Chooses files by their fingerprints. Empty: all.
using FileFilter = std::function<bool(std::string_view)>;

class ScanIndex {
 public:
  /// Creates `file` if there is none.
  static std::unique_ptr<ScanIndex> open_or_create(const std::filesystem::path& file, const EmbedderId& embedder);
  /// Both refuse the index of another embedder.
  static std::unique_ptr<ScanIndex> open(const std::filesystem::path& file, const EmbedderId& embedder);
  /// One that is gone with this object.
  static std::unique_ptr<ScanIndex> temporary(const EmbedderId& embedder, sqlite::Scratch place);
  ScanIndex(std::unique_ptr<sqlite::Database> database, const EmbedderId& embedder);

  const std::filesystem::path& file() const { return database_->file(); }
  bool is_writable() const { return database_->is_writable(); }
  bool is_temporary() const { return is_temporary_; }
  Annotations annotations() { return Annotations(*database_); }
  Checkpoints checkpoints() { return Checkpoints(*database_); }
  /// Changes whenever another connection writes.
  int64_t revision() { return database_->revision(); }
  /// Upgrades a file of an earlier version if that needs no waiting, and notices if another program has.
  void upgrade_if_free();
  /// Until it goes, reading sees one moment, and is faster. Writers wait, so keep it brief.
  sqlite::Transaction snapshot() { return {*database_, sqlite::Transaction::Kind::read}; }
  /// Every member that changes the index is called within one of these, whose changes happen together or not at all.
  void write(const std::function<void()>& change);
  bool write_if_free(const std::function<void()>& change);
  /// Writes the file afresh, so that no page keeps a copy of what was erased.
  void compact();

  // Files.
  std::optional<KnownFile> known_file(const std::filesystem::path& media);
  void for_each_file(const FileFilter& is_wanted, const std::function<void(KnownFile)>& visit);
  bool has_file_with(std::string_view fingerprint);
  void add_file(const NewFile& file);
  /// Files of this size from version 1, which kept no `content`, whose corrections or erasures another might share.
  std::vector<KnownFile> unknown_contents(int64_t size);
  /// `fingerprint`, and those of the same content at other times.
  std::vector<std::string> fingerprints_like(const std::string& fingerprint);

  // Scans.
  std::vector<StoredScan> scans_of(std::string_view fingerprint);
  std::vector<int64_t> all_scans();
  /// Empty if it has been replaced meanwhile.
  std::optional<StoredScan> scan(int64_t id);
  /// How many scans of known files are by another scanner.
  size_t count_older(std::string_view scanner);
  /// Replaces the one with that fingerprint and those settings, if there is one.
  int64_t add_scan(const StoredScan& about, const ScanRecord& record);
  void remove_scan(int64_t id);
  FrameSource frames(int64_t scan);

  // Tracks.
  /// By their numbers, and without their crops.
  std::vector<TrackRecord> tracks(int64_t scan);
  /// The same, without their groups and their corrections. It is faster.
  std::vector<TrackRecord> bare_tracks(int64_t scan);
  /// Both give nothing for a track that is gone.
  std::optional<int64_t> scan_of(int64_t track);
  std::vector<float> vector_of(int64_t track);
  size_t track_count();
  std::optional<StoredCrop> crop(int64_t track);
  /// It replaces what was said before of that mark within its span. So of two that overlap, the narrower is the later.
  void correct(int64_t track, const Correction& correction);
  void erase(int64_t track);
  void add_erasure(std::string_view fingerprint, std::string_view places);
  void copy_erasures(std::string_view from, std::string_view to);
  std::vector<std::string> erasures(std::string_view fingerprint);
  void add_forgetting(const Forgetting& forgetting);
  /// In order, leaving out the first `known`.
  std::vector<Forgetting> forgettings(size_t known);

  // Groups.
  int64_t last_group();
  /// The tracks up to this id have all been grouped.
  int64_t last_grouped_track();
  int64_t last_track();
  std::vector<int64_t> scans_with_tracks_after(int64_t track);
  void add_groups(std::span<const GroupedTrack> tracks, int64_t last_grouped);
  using ExemplarVisitor = std::function<void(int64_t group, std::span<const float> vector, float clarity)>;
  void for_each_exemplar(const ExemplarVisitor& visit);
  /// The group that this one has been merged into, or else itself.
  int64_t whole_group(int64_t number);
  bool has_group(int64_t number);
  /// Of the tracks with ids from `first` to `last`.
  void for_each_grouped(int64_t first, int64_t last, const std::function<void(int64_t track, int64_t group)>& visit);

  // What tracks matched in the gallery with this key.
  std::optional<std::string> matches(int64_t scan, int64_t gallery);
  /// `matches` is empty for a scan that has none.
  void for_each_scans_matches(
      int64_t gallery,
      const std::function<void(std::string_view fingerprint, std::optional<std::string_view> matches)>& visit);
  void set_matches(int64_t scan, int64_t gallery, std::string_view matches);
  void clear_matches();
  /// What gave the names of the last scan, or 1 if nothing has.
  float last_threshold();
  bool is_last_threshold(float threshold);
  void set_last_threshold(float threshold);

 private:
  /// Prepared once, since most run for every file or track.
  sqlite::Statement& statement(const char* sql);
  std::vector<StoredScan> read_scans(sqlite::Statement& rows);
  template <class Read>
  void add_to(std::span<TrackRecord> tracks, const char* sql, Read read);
  void upgrade();
  void add_track(int64_t scan, const TrackRecord& track, const Spool& spool);
  void set_group(const GroupedTrack& track);
  void drop_matches_of(int64_t track);

  std::unique_ptr<sqlite::Database> database_;
  std::unordered_map<const char*, sqlite::Statement> statements_;
  size_t dim_;
  bool has_stand_ins_ = false;
  bool is_temporary_ = false;
};

}  // namespace l1face
