// What scans have found, in one SQLite file or in memory, so that nothing has to be decoded twice. It holds
// strangers' faces, so only its owner may read it. One thread at a time uses a ScanIndex.
#pragma once

#include "engine/gallery/sqlite.h"
#include "engine/jobs/scan/scan_record.h"

namespace l1face {

struct KnownFile {
  std::filesystem::path path;
  std::string stamp;
  std::string fingerprint;
};

class ScanIndex {
 public:
  static constexpr int kFormatVersion = 1;

  /// Creates `file` if there is none.
  static ScanIndex open_or_create(const std::filesystem::path& file, const EmbedderId& embedder);
  /// Both refuse the index of another embedder.
  static ScanIndex open(const std::filesystem::path& file, const EmbedderId& embedder);
  /// One that is gone with this object.
  static ScanIndex temporary(const EmbedderId& embedder, sqlite::Scratch place);

  const std::filesystem::path& file() const { return database_->file(); }
  /// Makes the changes until its commit() happen together or not at all.
  sqlite::Transaction change() { return {*database_, sqlite::Transaction::Kind::write}; }

  /// A file's size and modification time.
  static std::string stamp_of(const std::filesystem::path& media);
  /// Stands for a file's content, wherever it is moved: a hash of its stamp and of samples from all over it. The index
  /// remembers it under the path, and reads the file only if the stamp is new.
  std::string fingerprint(const std::filesystem::path& media);
  /// The paths that have been seen, in order.
  std::vector<KnownFile> known_files();

  std::optional<int64_t> find_scan(std::string_view fingerprint, std::string_view settings);
  /// With any settings, and of any file if `fingerprint` is empty.
  std::vector<int64_t> scans(std::string_view fingerprint = "");
  /// Its tracks take over what was rejected in other scans of the same content.
  int64_t add_scan(std::string_view fingerprint, std::string_view settings, const ScanRecord& record);
  ScanSummary summary(int64_t scan);
  void replay(int64_t scan, const std::function<void(FrameResult&)>& sink);

  /// By their numbers, and without their crops.
  std::vector<TrackRecord> tracks(int64_t scan);
  size_t track_count();
  std::optional<StoredCrop> crop(int64_t track);
  /// `mark` is one of Roster::marks_of() the person whom the track does not show.
  void reject(int64_t track, int64_t mark);
  /// What gave the names that the user saw last, or 1 if nothing has.
  void set_last_threshold(float threshold);
  float last_threshold();
  void erase(int64_t track);
  /// Writes the file afresh, so that no page keeps a copy of what was erased. Not within a change().
  void compact();

  /// Takes `count` stranger numbers that were never used, and returns the first.
  int64_t take_stranger_numbers(int64_t count);
  /// A group's leader is the track that later ones are compared with.
  void set_stranger(int64_t track, int64_t number, bool leads);
  void for_each_leader(const std::function<void(int64_t number, std::span<const float> vector)>& visit);
  /// The leader first, and then the best.
  std::vector<TrackRecord> tracks_of_stranger(int64_t number, int64_t most);

 private:
  ScanIndex(std::unique_ptr<sqlite::Database> database, const EmbedderId& embedder);
  /// Prepared once, since most run for every file or track.
  sqlite::Statement& statement(const char* sql);
  void inherit_rejections(int64_t from, int64_t to);
  std::vector<TrackRecord> read_tracks(sqlite::Statement& rows);

  std::unique_ptr<sqlite::Database> database_;
  std::unordered_map<const char*, sqlite::Statement> statements_;
  size_t dim_;
};

}  // namespace l1face
