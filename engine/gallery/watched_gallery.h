// A gallery and its roster, kept in step while others change, create, replace or delete the file. Additions extend
// the roster in place, and any other change gives a new one. Any thread may call any member, and so may a child
// that was forked at any moment.
#pragma once

#include <atomic>
#include <chrono>
#include <mutex>

#include "engine/core/system.h"
#include "engine/gallery/gallery_database.h"

namespace l1face {

class WatchedGallery {
 public:
  /// Throws if the file is damaged or another embedder's. It need not exist. An empty path keeps it in memory.
  WatchedGallery(std::filesystem::path file, EmbedderId embedder);
  /// For upkeep alone: it takes any embedder's file, and has no roster.
  explicit WatchedGallery(std::filesystem::path file);

  const std::filesystem::path& path() const { return path_; }
  /// Never waits for the disk.
  std::shared_ptr<const Roster> roster() const;
  /// Goes up whenever the roster changes.
  int64_t serial() const { return serial_; }
  /// Takes in what others have changed. If that throws, the roster stays.
  void refresh();
  /// The same, but it waits only so long for other threads and programs. Returns whether the roster is up to date, as
  /// it is if they have finished no change.
  bool try_refresh(std::chrono::milliseconds patience);

  /// Adds templates that `maker` made: all or none. Creates the file if need be, but leaves none after a failure.
  Additions add(const EmbedderId& maker, const GalleryDatabase::Feed& feed, const GalleryDatabase* origin = nullptr);
  /// Creates the file, with nobody in it, if there is none. Requires an embedder.
  void create();
  /// These return false, and call nothing, if there is no file.
  bool edit(const std::function<void(GalleryDatabase&)>& change);
  /// The same for a change that leaves people and templates as they are.
  bool annotate(const std::function<void(GalleryDatabase&)>& change);
  bool read(const std::function<void(const GalleryDatabase&)>& look);

  /// Both are as in GalleryDatabase.
  std::optional<Person> find(std::string_view name);
  Person person(std::string_view name);

 private:
  /// A file's status and header, which tell without a lock whether anything has been committed.
  using Stamp = std::pair<std::optional<FileStatus>, std::string>;

  void start_in_child();
  void follow_file();
  void note_own_write();
  void catch_up(bool has_written = false);

  const std::filesystem::path path_;
  const std::optional<EmbedderId> embedder_;

  std::mutex file_mutex_;
  std::optional<GalleryDatabase> file_;
  std::optional<FileStatus> status_;
  std::optional<int64_t> revision_;  ///< Of `file_`, as the roster holds it. Empty if the roster is outdated.
  bool was_cut_off_ = false;         ///< Whether a fork has left a call on a gallery in memory half done.

  mutable BriefMutex roster_mutex_;
  std::shared_ptr<Roster> roster_;
  Stamp stamp_;  ///< The roster is no older than this.
  std::atomic<int64_t> serial_ = 0;
  AfterFork in_child_{[this] { start_in_child(); }};
};

}  // namespace l1face
