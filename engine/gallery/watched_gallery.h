// A gallery and its roster, kept in step while others change, create, replace or delete the file. Additions extend
// the roster in place, and any other change gives a new one. Any thread may call any member.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <mutex>

#include "engine/gallery/gallery_file.h"

namespace l1face {

class WatchedGallery {
 public:
  /// Throws if the file is damaged or another embedder's. It need not exist. An empty path keeps it in memory.
  WatchedGallery(std::filesystem::path file, EmbedderId embedder);

  /// Never waits for the disk.
  std::shared_ptr<const Roster> roster() const;
  /// Goes up whenever the roster changes.
  int64_t serial() const { return serial_; }
  /// Takes in what others have changed. If that throws, the roster stays.
  void refresh();

  /// Both create the file if need be, and return how many templates were new.
  size_t add(const GalleryFile::Feed& feed);
  size_t add(const std::string& name, std::span<const Template> templates);
  /// For a change to the person `name`, who is unknown if there is no file.
  void edit(std::string_view name, const std::function<void(GalleryFile&)>& change);
  /// Calls nothing if there is no file.
  void read(const std::function<void(const GalleryFile&)>& look);

 private:
  using FileId = std::optional<std::pair<dev_t, ino_t>>;

  void follow_file();
  void catch_up();

  const std::filesystem::path path_;
  const EmbedderId embedder_;

  std::mutex file_mutex_;
  std::optional<GalleryFile> file_;
  FileId file_id_;
  std::optional<int64_t> revision_;  ///< Of `file_`, as the roster holds it. Empty if the roster is outdated.

  mutable std::mutex roster_mutex_;
  std::shared_ptr<Roster> roster_;
  std::atomic<int64_t> serial_ = 0;
};

}  // namespace l1face
