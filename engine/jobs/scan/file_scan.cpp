#include "engine/jobs/scan/file_scan.h"

#include <algorithm>

#include "engine/core/files.h"
#include "engine/io/media_kind.h"
#include "engine/io/photo.h"

namespace l1face {

FileScan::FileScan(std::filesystem::path file, const FaceModels& models, std::shared_ptr<const Roster> roster,
                   const PipelineOptions& options, const ReadOptions& read, const Pipeline::Sink& sink)
    : file_(std::move(file)),
      read_(read),
      pipeline_(models, std::move(roster), options, [this, sink](FrameResult frame) {
        frame.frame = numbers_.front();
        numbers_.pop_front();
        sink(frame);
      }) {
  const MediaKind kind = media_kind(file_);
  if (kind == MediaKind::other) throw file_error(Errc::bad_format, file_, "not a video or a photo");
  if (kind == MediaKind::video) video_.emplace(file_, read);
}

void FileScan::step() {
  if (!video_) {
    const Image photo = read_photo(file_, [&](const std::string& damage) { damage_ = damage; });
    numbers_.push_back(0);
    about_file(file_, [&] { pipeline_.push_photo(photo.view()); });
  } else if (const std::optional<VideoFrame> frame = video_->next()) {
    numbers_.push_back(frame->index);
    about_file(file_, [&] { pipeline_.push(frame->image, frame->time); });
    seconds_ = frame->time + frame->duration;
    return;
  } else {
    damage_ = video_->damage();
  }
  has_ended_ = true;
  pipeline_.finish();
}

double FileScan::share_read() const {
  const double length = video_ ? std::min(video_->duration(), read_.to) - read_.from : 0;
  return length > 0 ? std::clamp((seconds_ - read_.from) / length, 0.0, 1.0) : 0;
}

}  // namespace l1face
