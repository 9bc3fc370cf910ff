#include "engine/jobs/scan/recorder.h"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "engine/core/files.h"
#include "engine/jobs/scan/file_scan.h"
#include "engine/jobs/stored_faces.h"

namespace l1face {
namespace {

constexpr size_t kFrameRunBytes = 64 << 10;
constexpr int kTrackJpegQuality = 90;  // An index holds far more crops than a gallery.

/// Turns what a pipeline hands out into a record.
class Recorder {
 public:
  Recorder(ScanResult& result, bool keep_frames) : result_(result), keep_frames_(keep_frames) {}

  void add(const FrameResult& frame) {
    end_frame(frame.time);
    ++result_.frames;
    if (keep_frames_) pack_frame(frame, packed_);
    if (packed_.size() >= kFrameRunBytes) end_run();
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
    if (summary.crop == nullptr) return;
    const StoredCrop crop = stored_crop(*summary.crop, kTrackJpegQuality);
    track.crop = {result_.record.spool.append(crop.jpeg), crop.landmarks};
  }

  void finish() {
    if (!packed_.empty()) end_run();
    end_frame(result_.record.summary.duration);
    for (auto& [number, track] : tracks_) {
      if (!track.spans.empty()) result_.record.tracks.push_back(std::move(track));
    }
  }

 private:
  void end_run() { result_.record.frames.push_back(result_.record.spool.append(std::exchange(packed_, {}))); }

  void end_frame(double time) {
    for (const int64_t track : on_screen_) tracks_[track].spans.back().to = time;
    on_screen_.clear();
  }

  ScanResult& result_;
  bool keep_frames_;
  std::string packed_;
  std::map<int64_t, TrackRecord> tracks_;
  std::vector<int64_t> on_screen_;
};

}  // namespace

std::string RecordOptions::settings() const {
  return fmt::format("from={} to={} fps={} quick={} min-face={} glimpses={}", read.from, read.to, read.fps, read.quick,
                     pipeline.min_face ? fmt::to_string(*pipeline.min_face) : "auto", pipeline.find_glimpses);
}

ScanResult record_file(const std::filesystem::path& file, const FaceModels& models,
                       std::shared_ptr<const Roster> roster, const RecordOptions& options,
                       const std::function<void(double)>& progress) {
  ScanResult result;
  Recorder recorder(result, options.keep_frames);
  PipelineOptions settings = options.pipeline;
  settings.keep_views = options.keep_crops;
  settings.on_track_end = [&](const TrackSummary& track) { recorder.add(track); };
  FileScan scan(file, models, std::move(roster), settings, options.read,
                [&](const FrameResult& frame) { recorder.add(frame); });
  while (!scan.has_ended()) {
    scan.step();
    if (progress) progress(scan.share_read());
  }
  result.record.summary = {scan.is_photo(), scan.seconds(), cause_in(scan.damage().value_or(""), file)};
  result.times = scan.times();
  recorder.finish();
  return result;
}

}  // namespace l1face
