#include "engine/jobs/scan/scan.h"

#include <fmt/format.h>

#include <deque>
#include <map>

#include "engine/core/files.h"
#include "engine/io/media_kind.h"
#include "engine/io/photo.h"
#include "engine/jobs/stored_faces.h"

namespace l1face {
namespace {

constexpr int kTrackJpegQuality = 90;  // An index holds far more crops than a gallery.

/// Turns what a pipeline hands out into a record.
class Recorder {
 public:
  Recorder(ScanResult& result, bool keep_frames) : result_(result), keep_frames_(keep_frames) {}

  void expect(int64_t frame) { numbers_.push_back(frame); }

  void add(FrameResult frame) {
    end_frame(frame.time);
    frame.frame = numbers_.front();
    numbers_.pop_front();
    ++result_.frames;
    if (keep_frames_) pack_frame(frame, result_.record.frames);
    for (const TrackedFace& face : frame.faces) {
      std::vector<Span>& spans = tracks_[face.track].spans;
      if (spans.empty() || frame.time - spans.back().to > kMaxGapSeconds) spans.push_back({frame.time, frame.time});
      on_screen_.push_back(face.track);
    }
  }

  void add(const TrackSummary& summary) {
    TrackRecord& track = tracks_[summary.track];
    track.number = summary.track;
    track.vector = summary.pooled;
    track.quality = summary.quality;
    if (summary.crop != nullptr) track.crop = stored_crop(*summary.crop, kTrackJpegQuality);
  }

  void finish() {
    end_frame(result_.record.summary.duration);
    for (auto& [number, track] : tracks_) {
      if (!track.spans.empty()) result_.record.tracks.push_back(std::move(track));
    }
  }

 private:
  void end_frame(double time) {
    for (const int64_t track : on_screen_) tracks_[track].spans.back().to = time;
    on_screen_.clear();
  }

  ScanResult& result_;
  bool keep_frames_;
  std::deque<int64_t> numbers_;  ///< Of the frames that the pipeline still holds back.
  std::map<int64_t, TrackRecord> tracks_;
  std::vector<int64_t> on_screen_;
};

}  // namespace

std::string ScanOptions::settings() const {
  return fmt::format("from={} to={} fps={} quick={} min-face={} glimpses={}", read.from, read.to, read.fps, read.quick,
                     pipeline.min_face ? fmt::to_string(*pipeline.min_face) : "auto", pipeline.find_glimpses);
}

ScanResult scan_file(const std::filesystem::path& file, const FaceModels& models, std::shared_ptr<const Roster> roster,
                     const ScanOptions& options, const std::function<void(double)>& progress) {
  const MediaKind kind = media_kind(file);
  if (kind == MediaKind::other) throw file_error(Errc::bad_format, file, "not a video or a photo");

  ScanResult result;
  ScanSummary& summary = result.record.summary;
  summary.is_photo = kind == MediaKind::photo;
  Recorder recorder(result, options.keep_frames);
  PipelineOptions settings = options.pipeline;
  settings.keep_views = options.keep_crops;
  settings.on_track_end = [&](const TrackSummary& track) { recorder.add(track); };
  Pipeline pipeline(models, std::move(roster), settings, [&](const FrameResult& frame) { recorder.add(frame); });

  if (summary.is_photo) {
    recorder.expect(0);
    pipeline.push_photo(read_photo(file, [&](const std::string& damage) { summary.damage = damage; }).view());
  } else {
    VideoReader video(file, options.read);
    const double length = std::min(video.duration(), options.read.to) - options.read.from;
    while (const auto frame = video.next()) {
      recorder.expect(frame->index);
      pipeline.push(frame->image, frame->time);
      summary.duration = frame->time + frame->duration;
      if (progress) progress(length > 0 ? std::min((summary.duration - options.read.from) / length, 1.0) : 0);
    }
    summary.damage = video.damage().value_or("");
  }
  summary.damage = cause_in(summary.damage, file);
  pipeline.finish();
  recorder.finish();
  result.times = pipeline.times();
  return result;
}

}  // namespace l1face
