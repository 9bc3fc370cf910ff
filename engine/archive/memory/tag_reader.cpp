#include "engine/archive/memory/tag_reader.h"

#include <l1face/person.h>

#include "engine/archive/store/file_identity.h"
#include "engine/media/photo/photo.h"

namespace l1face {
namespace {

constexpr std::chrono::milliseconds kTagsLength{200};
/// Between two rounds. Looking at a photo's sidecars takes about a two-hundredth of the second.
constexpr std::chrono::seconds kLeastTagRest{2};
constexpr std::chrono::milliseconds kTagRestAFile{2};

/// A file that cannot be read has none. `enroll --from-tags` says why.
std::shared_ptr<const PhotoTags> tags_at(const std::filesystem::path& photo) try {
  PhotoTags found{read_face_tags(photo)};
  if (found.tags.empty()) return nullptr;
  for (FaceTag& tag : found.tags) tag.name = canonical_name(tag.name);
  std::tie(found.width, found.height) = photo_size(photo);
  return std::make_shared<PhotoTags>(std::move(found));
} catch (const Error&) {
  return nullptr;
}

}  // namespace

bool TagReader::read_some(std::shared_ptr<const FileList> files) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || (!files_ && Clock::now() < rests_until_)) return false;
  if (!files_) std::tie(files_, next_) = std::pair(std::move(files), 0);
  read_until(Clock::now() + kTagsLength);
  return files_ != nullptr;
}

void TagReader::read_all(std::shared_ptr<const FileList> files) {
  const std::lock_guard lock(mutex_);
  std::tie(files_, next_) = std::pair(std::move(files), 0);
  read_until(Clock::time_point::max());
}

std::set<int64_t> TagReader::take_undated() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  return lock ? std::exchange(undated_, {}) : std::set<int64_t>();
}

void TagReader::read_until(Clock::time_point until) {
  bool has_changed = false;
  for (; next_ < files_->entries.size() && Clock::now() < until; ++next_) {
    if (files_->entries[next_].scan.summary.is_photo) has_changed |= read(files_->entries[next_]);
  }
  if (has_changed) {
    published_.set(tags_);
    ++serial_;
  }
  if (next_ < files_->entries.size()) return;
  if (next_ > 0) rests_until_ = Clock::now() + kLeastTagRest + kTagRestAFile * next_;
  files_.reset();
}

bool TagReader::read(const FileEntry& photo) {
  std::vector<std::filesystem::path> paths = photo.copies;
  paths.insert(paths.begin(), photo.path);
  std::string stamps = photo.stamp;
  for (const std::filesystem::path& path : paths) {
    for (const std::filesystem::path& sidecar : sidecar_paths(path)) {
      std::error_code absent;
      const auto time = std::filesystem::last_write_time(sidecar, absent);
      if (!absent) stamps += std::to_string(time.time_since_epoch().count());
    }
  }
  const int64_t picture = photo.scan.picture;
  const size_t hash = std::hash<std::string>()(stamps);
  if (stamps_[picture] == hash || state_of(photo.path, photo.stamp) != FileState::unchanged) return false;
  if (std::exchange(stamps_[picture], hash) != 0 || stamps != photo.stamp) undated_.insert(photo.scan.id);
  const bool had_tags = tags_.erase(picture) > 0;
  for (const std::filesystem::path& path : paths) {
    if (std::shared_ptr<const PhotoTags> found = tags_at(path)) return tags_.emplace(picture, std::move(found)).second;
  }
  return had_tags;
}

}  // namespace l1face
