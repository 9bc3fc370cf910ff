#include "engine/gallery/watched_gallery.h"

namespace l1face {

WatchedGallery::WatchedGallery(std::filesystem::path file, EmbedderId embedder)
    : path_(std::move(file)), embedder_(std::move(embedder)) {
  if (path_.empty()) file_ = GalleryDatabase::in_memory(*embedder_);
  refresh();
}

WatchedGallery::WatchedGallery(std::filesystem::path file) : path_(std::move(file)) { refresh(); }

std::shared_ptr<const Roster> WatchedGallery::roster() const {
  const std::lock_guard lock(roster_mutex_);
  return roster_;
}

void WatchedGallery::follow_file() {
  if (path_.empty()) return;
  const std::optional<FileStatus> status = status_of(path_);
  if (status == status_ && status.has_value() == file_.has_value()) return;
  // SQLite tells of every write of its own. A file that changed without one was copied over, and its cache is stale.
  const bool was_written = file_ && status && status_ && status->id == status_->id && revision_ &&
                           file_->revision() != revision_ && !file_->database().is_stale();
  if (!was_written) {
    std::optional<GalleryDatabase> opened = GalleryDatabase::open(path_);
    if (opened && embedder_) opened->use_with(*embedder_);
    file_ = std::move(opened);
    revision_.reset();
  }
  status_ = status;
}

void WatchedGallery::note_own_write() {
  if (const auto status = status_of(path_); status && status_ && status->id == status_->id) status_ = status;
}

// Our own changes are no new revision.
void WatchedGallery::catch_up(bool has_written) {
  if (!embedder_) return;
  // The revision is read first, so that a change in between is loaded twice rather than never.
  const int64_t revision = file_ ? file_->revision() : 0;
  if (revision == revision_ && !has_written) return;
  if (revision_ && file_->has_only_grown_since(*roster_)) {
    file_->extend(*roster_);
  } else {
    auto fresh = std::make_shared<Roster>(file_ ? file_->roster() : Roster(embedder_->dim));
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

Additions WatchedGallery::add(const EmbedderId& maker, const GalleryDatabase::Feed& feed,
                              const GalleryDatabase* origin) {
  const std::lock_guard lock(file_mutex_);
  if (embedder_) require_same_embedder(path_, *embedder_, maker);
  follow_file();
  std::optional<Additions> additions =
      file_ ? std::nullopt : GalleryDatabase::create_if_absent(path_, maker, feed, origin);
  follow_file();
  if (!additions) {
    file_.value().use_with(maker);
    additions = file_->add_all(feed, origin);
    note_own_write();
  }
  catch_up(true);
  return *additions;
}

void WatchedGallery::create() {
  if (!read([](const GalleryDatabase& /*file*/) {}))
    add(embedder_.value(), [](const GalleryDatabase::Visitor& /*add*/) {});
}

bool WatchedGallery::edit(const std::function<void(GalleryDatabase&)>& change) {
  const std::lock_guard lock(file_mutex_);
  follow_file();
  if (!file_) return false;
  const auto take_in = [&] {
    note_own_write();
    catch_up(true);
  };
  try {
    change(*file_);
  } catch (const Error&) {
    take_in();  // Removing someone can fail after they are gone.
    throw;
  }
  take_in();
  return true;
}

bool WatchedGallery::annotate(const std::function<void(GalleryDatabase&)>& change) {
  const std::lock_guard lock(file_mutex_);
  follow_file();
  if (!file_) return false;
  change(*file_);
  note_own_write();
  return true;
}

bool WatchedGallery::read(const std::function<void(const GalleryDatabase&)>& look) {
  const std::lock_guard lock(file_mutex_);
  follow_file();
  if (file_) look(*file_);
  return file_.has_value();
}

std::optional<Person> WatchedGallery::find(std::string_view name) {
  std::optional<Person> found;
  read([&](const GalleryDatabase& file) { found = file.find(name); });
  return found;
}

Person WatchedGallery::person(std::string_view name) {
  Person found;
  if (!read([&](const GalleryDatabase& file) { found = file.person(name); }))
    throw unknown_person(path_, canonical_name(name));
  return found;
}

}  // namespace l1face
