#include "engine/jobs/scan.h"

#include "engine/core/files.h"
#include "engine/io/media_kind.h"
#include "engine/io/photo.h"
#include "engine/io/video_reader.h"

namespace l1face {

ScanResult scan_file(const std::filesystem::path& file, const FaceModels& models, std::shared_ptr<const Roster> roster,
                     const ScanOptions& options) {
  const MediaKind kind = media_kind(file);
  if (kind == MediaKind::other) throw file_error(Errc::bad_format, file, "not a video or a photo");

  ScanResult result{.is_photo = kind == MediaKind::photo};
  AppearanceLog log;
  Pipeline pipeline(models, std::move(roster), options.pipeline, [&](const FrameResult& frame) {
    ++result.frames;
    log.add(frame);
    if (options.on_frame) options.on_frame(frame);
  });

  double end_time = 0;
  if (result.is_photo) {
    pipeline.push_photo(read_photo(file).view());
  } else {
    VideoReader video(file);
    while (const auto frame = video.next()) {
      pipeline.push(frame->image, frame->time);
      end_time = frame->time + frame->duration;
      if (options.progress) options.progress(end_time, video.duration());
    }
    result.damage = video.damage();
  }
  pipeline.finish();
  result.appearances = log.finish(end_time);
  result.times = pipeline.times();
  return result;
}

}  // namespace l1face
