#include "engine/archive/reading/file_feed.h"

#include <algorithm>

#include "engine/core/files.h"
#include "engine/media/media_kind.h"
#include "engine/media/photo/photo.h"
#include "engine/media/picture_key.h"

namespace l1face {
namespace {

/// Fewer would begin to miss people who only pass through.
constexpr double kFastPresetFps = 5;
/// Longer saves searches, and misses more of those who come just before a cut.
constexpr double kFastPresetPatience = 0.8;
/// The smallest face in a photo, as a share of its height. The search's time goes as the inverse square.
constexpr float kFastPresetPhotoShare = 1.0F / 20;

}  // namespace

void ScanSettings::check() const {
  if (const bool is_range = from >= 0 && to > from; !is_range)
    throw Error(Errc::invalid_argument, "a scan must start at 0 seconds or later, and end after that");
  if (!(fps >= 0)) throw Error(Errc::invalid_argument, "frames a second cannot be negative");
  pipeline_options(*this).check();
}

ReadOptions read_options(const ScanSettings& settings) {
  const bool is_fast = settings.preset == Preset::fast;
  return {settings.from, settings.to, is_fast && settings.fps == 0 ? kFastPresetFps : settings.fps, is_fast};
}

PipelineOptions pipeline_options(const ScanSettings& settings) {
  PipelineOptions options{
      .min_face = settings.min_face, .scouts_photos = !settings.for_hiding, .find_possible_faces = settings.for_hiding};
  if (settings.preset != Preset::fast) return options;
  options.patience = kFastPresetPatience;
  if (!settings.for_hiding) options.min_photo_share = kFastPresetPhotoShare;
  return options;
}

FileFeed::FileFeed(std::filesystem::path file, const ReadOptions& read, Pipeline& pipeline)
    : file_(std::move(file)), read_(read), pipeline_(pipeline) {
  const MediaKind kind = media_kind(file_);
  if (kind == MediaKind::other) throw Error(Errc::bad_format, file_, "not a video or a photo");
  read_.implies_frames = pipeline.options().looks_back() > 0;
  if (kind == MediaKind::video) video_.emplace(file_, read_);
}

void FileFeed::step() {
  if (!video_) {
    const ReducedPhoto photo = read_reduced_photo(
        file_, [&](int /*width*/, int height) { return pipeline_.smallest_face(height); },
        [&](const Error& damage) { damage_ = damage; });
    if (!photo.is_jpeg) key_ = picture_key(photo.image);
    about_file(file_, [&] { pipeline_.push_photo(photo.image.view(), photo.reduction); });
  } else if (const std::optional<VideoFrame> frame = video_->next()) {
    about_file(file_, [&] { pipeline_.push(frame->image, frame->time, frame->index, frame->is_last); });
    for (const double time : frame->implied) pipeline_.push_implied(time);
    size_ = {frame->image.width, frame->image.height};
    seconds_ = frame->time + frame->duration;
    return;
  } else {
    damage_ = video_->damage();
  }
  has_ended_ = true;
  pipeline_.finish();
}

double FileFeed::share_read() const {
  const double length = video_ ? (read_.overlaps ? read_.to : std::min(video_->duration(), read_.to)) - read_.from : 0;
  return length > 0 ? std::clamp((seconds_ - read_.from) / length, 0.0, 1.0) : 0;
}

}  // namespace l1face
