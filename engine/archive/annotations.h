// What a scan index keeps besides scans: what the user has said of tracks and groups, and the days of files.
#pragma once

#include <chrono>

#include "engine/archive/group_notes.h"
#include "engine/archive/scan_record.h"
#include "engine/storage/sqlite.h"

namespace l1face {

/// Each part states how things are to be, so its inverse is how they were.
struct IndexEdit {
  std::map<int64_t, std::vector<Correction>> corrections{};  ///< All of a track's, by its id.
  std::vector<GroupedTrack> groups{};                        ///< Group 0 is none.
  std::map<int64_t, int64_t> wholes{};                       ///< What a group is merged into, or 0.
  std::map<GroupNote, bool> notes{};                         ///< Whether each holds.
};

/// By fingerprint. Empty for a file that does not say when it was taken.
using FileDays = std::unordered_map<std::string, std::optional<std::chrono::sys_days>>;

/// Get one from ScanIndex::annotations(). Members that change the index are called within its write().
class Annotations {
 public:
  explicit Annotations(sqlite::Database& database) : database_(database) {}

  std::vector<GroupNote> notes();
  std::map<int64_t, int64_t> wholes();
  std::vector<Correction> corrections(int64_t track);
  std::vector<GroupedTrack> members(int64_t group);
  /// Of the scans that have a track of this group.
  std::vector<std::string> fingerprints_with(int64_t group);
  /// Those that the edit's tracks are in.
  std::set<int64_t> scans_of(const IndexEdit& edit);
  /// Returns the edit that takes it back. Tracks that are gone are passed over.
  IndexEdit apply(const IndexEdit& edit);

  FileDays days();
  void add_days(const FileDays& days);

 private:
  void set_corrections(const IndexEdit& edit, IndexEdit& inverse);
  void set_groups(const IndexEdit& edit, IndexEdit& inverse);
  void set_notes(const IndexEdit& edit, IndexEdit& inverse);

  sqlite::Database& database_;
};

}  // namespace l1face
