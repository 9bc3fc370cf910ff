#include "engine/gallery/watched_gallery.h"

#include <thread>

#include "engine/storage/is_database.h"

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

// A connection to a file must not be used across a fork. It is abandoned, since a thread may have been replacing it.
void WatchedGallery::start_in_child() {
  const bool was_in_use = !file_mutex_.try_lock();
  std::construct_at(&file_mutex_);
  if (was_in_use) revision_.reset();
  if (path_.empty()) {
    was_cut_off_ |= was_in_use;
  } else {
    std::construct_at(&file_);
  }
}

void WatchedGallery::follow_file() {
  if (was_cut_off_) file_->database().roll_back_after_fork();
  was_cut_off_ = false;
  if (path_.empty()) return;
  const std::optional<FileStatus> status = status_of(path_);
  if (status == status_ && status.has_value() == file_.has_value()) return;
  // SQLite tells of every write of its own. A file that changed without one was copied over, and its cache is stale.
  const bool is_known = status && status_ && status->id == status_->id && revision_;
  const bool was_written = is_known && file_ && file_->revision() != revision_ && !file_->database().is_stale();
  if (!was_written) {
    std::optional<GalleryDatabase> opened = GalleryDatabase::open(path_);
    if (opened && embedder_) opened->use_with(*embedder_);
    // A child goes on sharing its parent's roster, if the file has only grown.
    constexpr int64_t kParentsRevision = -1;
    revision_ = is_known && !file_ && opened ? std::optional(kParentsRevision) : std::nullopt;
    file_ = std::move(opened);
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
  Stamp stamp{status_, sqlite::header_bytes(path_)};
  if (revision_ && file_->has_only_grown_since(*roster_)) {
    file_->extend(*roster_);
  } else {
    std::optional<Roster> renamed = revision_ ? file_->renamed(*roster_) : std::nullopt;
    auto fresh = std::make_shared<Roster>(renamed ? std::move(*renamed)
                                          : file_ ? file_->roster()
                                                  : Roster(embedder_->dim));
    const std::lock_guard lock(roster_mutex_);
    roster_.swap(fresh);
  }
  revision_ = revision;
  ++serial_;
  const std::lock_guard lock(roster_mutex_);
  stamp_ = std::move(stamp);
}

void WatchedGallery::refresh() {
  const std::lock_guard lock(file_mutex_);
  follow_file();
  catch_up();
}

bool WatchedGallery::try_refresh(std::chrono::milliseconds patience) {
  const auto take_in = [&] {
    follow_file();
    catch_up();
  };
  for (const auto deadline = std::chrono::steady_clock::now() + patience;;) {
    if (const std::unique_lock lock(file_mutex_, std::try_to_lock); lock && sqlite::unless_locked(take_in)) return true;
    const Stamp now{status_of(path_), sqlite::header_bytes(path_)};
    if (const std::lock_guard lock(roster_mutex_); now == stamp_) return true;
    if (std::chrono::steady_clock::now() >= deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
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
  return std::move(*additions);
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
