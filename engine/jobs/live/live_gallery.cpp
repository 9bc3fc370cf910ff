#include "engine/jobs/live/live_gallery.h"

#include <sys/stat.h>

#include <algorithm>

#include "engine/io/photo.h"
#include "engine/jobs/stored_faces.h"

namespace l1face {
namespace {

constexpr size_t kMaxViews = 5;
constexpr float kMinQuality = 0.05F;

}  // namespace

LiveGallery::LiveGallery(std::filesystem::path file, const FaceModels& models)
    : file_(std::move(file)), embedder_(embedder_of(models)), roster_(std::make_shared<Roster>(models.dim())) {
  refresh();
}

std::shared_ptr<const Roster> LiveGallery::roster() const {
  const std::lock_guard lock(roster_mutex_);
  return roster_;
}

int64_t LiveGallery::serial() const {
  const std::lock_guard lock(roster_mutex_);
  return serial_;
}

void LiveGallery::refresh() {
  const std::lock_guard refreshing(refresh_mutex_);
  std::optional<FileId> id;
  if (struct stat about{}; stat(file_.c_str(), &about) == 0) id.emplace(about.st_dev, about.st_ino);
  if (id != watched_id_ || !watched_) {
    watched_.reset();
    std::optional<GalleryFile> opened = GalleryFile::open(file_);
    if (!opened && !watched_id_) return;
    if (opened) opened->require_embedder(embedder_);
    watched_ = std::move(opened);
  } else if (watched_->revision() == revision_) {
    return;
  }
  // The revision is read first, so that a change in between is loaded twice rather than never.
  const int64_t revision = watched_ ? watched_->revision() : 0;
  std::shared_ptr<const Roster> roster =
      std::make_shared<Roster>(watched_ ? watched_->roster() : Roster(embedder_.dim));
  watched_id_ = id;
  revision_ = revision;
  const std::lock_guard lock(roster_mutex_);
  roster_.swap(roster);
  ++serial_;
}

size_t LiveGallery::add(const std::string& name, std::span<const FaceView> views) {
  std::vector<Template> templates;
  for (const FaceView& view : views.first(std::min(views.size(), kMaxViews))) {
    if (view.quality < std::max(kMinQuality, views.front().quality / 2)) break;
    templates.push_back({view.embedding, source_of(view.embedding), stored_crop(view.crop)});
  }
  if (templates.empty()) {
    throw Error(Errc::not_found, "the face is too small, blurred or dark; come closer and look at the camera");
  }
  const size_t added = GalleryFile::open_or_create(file_, embedder_).add(name, templates);
  refresh();
  return added;
}

std::optional<Image> LiveGallery::picture(const std::string& name) const {
  const std::optional<GalleryFile> gallery = GalleryFile::open(file_);
  if (!gallery) return std::nullopt;
  for (const Template& face : gallery->templates(name)) {
    if (face.crop) return decode_photo(face.crop->jpeg);
  }
  return std::nullopt;
}

}  // namespace l1face
