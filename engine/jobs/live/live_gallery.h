// A gallery that others may change, create, replace or delete while it is in use. Any thread may call any member.
#pragma once

#include <sys/types.h>

#include <mutex>

#include "engine/gallery/gallery_file.h"
#include "engine/pipeline/pipeline.h"

namespace l1face {

class LiveGallery {
 public:
  /// Throws if the file is damaged or another embedder's. It need not exist.
  LiveGallery(std::filesystem::path file, const FaceModels& models);

  /// Never waits for the disk.
  std::shared_ptr<const Roster> roster() const;
  /// Goes up with each new roster.
  int64_t serial() const;
  /// Loads the roster again if the file has changed. If that throws, the old one stays.
  void refresh();

  /// Enrols those of `views` that are good enough, and returns how many were new. Throws if none is good enough.
  size_t add(const std::string& name, std::span<const FaceView> views);
  std::optional<Image> picture(const std::string& name) const;

 private:
  using FileId = std::pair<dev_t, ino_t>;

  const std::filesystem::path file_;
  const EmbedderId embedder_;

  std::mutex refresh_mutex_;
  std::optional<GalleryFile> watched_;
  std::optional<FileId> watched_id_;
  int64_t revision_ = 0;

  mutable std::mutex roster_mutex_;
  std::shared_ptr<const Roster> roster_;
  int64_t serial_ = 0;
};

}  // namespace l1face
