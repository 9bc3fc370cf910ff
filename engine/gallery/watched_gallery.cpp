#include "engine/gallery/watched_gallery.h"

#include <sys/stat.h>

namespace l1face {

WatchedGallery::WatchedGallery(std::filesystem::path file, EmbedderId embedder)
    : path_(std::move(file)), embedder_(std::move(embedder)) {
  if (path_.empty()) file_ = GalleryFile::in_memory(embedder_);
  refresh();
}

std::shared_ptr<const Roster> WatchedGallery::roster() const {
  const std::lock_guard lock(roster_mutex_);
  return roster_;
}

void WatchedGallery::follow_file() {
  if (path_.empty()) return;
  FileId id;
  if (struct stat about{}; stat(path_.c_str(), &about) == 0) id.emplace(about.st_dev, about.st_ino);
  if (id == file_id_ && id.has_value() == file_.has_value()) return;
  std::optional<GalleryFile> opened = GalleryFile::open(path_);
  if (opened) opened->require_embedder(embedder_);
  file_ = std::move(opened);
  file_id_ = id;
  revision_.reset();
}

void WatchedGallery::catch_up() {
  // The revision is read first, so that a change in between is loaded twice rather than never.
  const int64_t revision = file_ ? file_->revision() : 0;
  if (revision == revision_) return;
  if (revision_ && file_->has_only_grown_since(*roster_)) {
    file_->extend(*roster_);
  } else {
    auto fresh = std::make_shared<Roster>(file_ ? file_->roster() : Roster(embedder_.dim));
    const std::lock_guard lock(roster_mutex_);
    roster_.swap(fresh);
  }
  revision_ = revision;
  ++serial_;
}

void WatchedGallery::refresh() {
  const std::lock_guard lock(file_mutex_);
  follow_file();
  catch_up();
}

size_t WatchedGallery::add(const GalleryFile::Feed& feed) {
  const std::lock_guard lock(file_mutex_);
  follow_file();
  if (!file_) {
    GalleryFile::open_or_create(path_, embedder_);
    follow_file();
  }
  const size_t added = file_.value().add_all(feed).added;
  catch_up();
  file_->extend(*roster_);  // Our own changes are no new revision.
  ++serial_;
  return added;
}

size_t WatchedGallery::add(const std::string& name, std::span<const Template> templates) {
  return add([&](const GalleryFile::Visitor& visit) {
    for (const Template& face : templates) visit(name, face);
  });
}

void WatchedGallery::edit(std::string_view name, const std::function<void(GalleryFile&)>& change) {
  const std::lock_guard lock(file_mutex_);
  follow_file();
  if (!file_) throw unknown_person(path_, name);
  revision_.reset();
  try {
    change(*file_);
  } catch (const Error&) {
    catch_up();  // Forgetting can fail after the person is gone.
    throw;
  }
  catch_up();
}

void WatchedGallery::read(const std::function<void(const GalleryFile&)>& look) {
  const std::lock_guard lock(file_mutex_);
  follow_file();
  if (file_) look(*file_);
}

}  // namespace l1face
