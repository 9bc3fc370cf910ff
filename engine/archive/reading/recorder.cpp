#include "engine/archive/reading/recorder.h"

#include <fmt/format.h>

#include <charconv>
#include <map>
#include <utility>

#include "engine/enrolment/stored_faces.h"
#include "engine/identity/named_stream.h"

namespace l1face {
namespace {

constexpr int kTrackJpegQuality = 90;  // An index holds far more crops than a gallery.

/// Turns what a pipeline hands out into a record.
class Recorder {
 public:
  Recorder(StretchRecord& stretch, const ReadOptions& read, bool keep_frames)
      : stretch_(stretch), record_(stretch.record), read_(read), keep_frames_(keep_frames) {}

  void add(const TrackedFrame& frame) {
    end_frame(frame.time);
    StoredFrame stored{frame.number, frame.time, {}, frame.is_cut};
    for (const FaceOnTrack& face : frame.faces) stored.boxes.push_back({face.track->id, face.face.box});
    if (read_.key && !stretch_.start) stretch_.start = {stored};
    if (read_.overlaps && is_from(frame.time, read_.to)) {
      stretch_.end = {stored};
      return;
    }
    for (const FaceOnTrack& face : frame.faces) {
      TrackRecord& track = *on_screen_.emplace_back(&tracks_[face.track->id]);
      track.is_doubtful = face.is_doubtful;
      if (track.spans.empty() || frame.time - track.spans.back().to > kMaxGapSeconds)
        track.spans.push_back({frame.time, frame.time});
    }
    for (const PossibleFace& face : frame.possible_faces) stored.boxes.push_back({face.track, face.box, true});
    if (keep_frames_) pack_frame(stored, packed_);
    if (packed_.size() >= kFrameRunBytes) end_run();
  }

  void add(const EndedTrack& ended) {
    const TrackState& state = ended.state;
    TrackRecord& track = tracks_[state.id];
    track.number = state.id;
    track.vector = state.evidence.pooled();
    track.quality = state.evidence.best_quality();
    track.traits = traits_of(state);
    if (read_.key || read_.overlaps) {
      // Only its looks outlast packing, and a stretch must join alike whether it was packed or not.
      TrackState kept = state;
      kept.evidence = {};
      kept.evidence.add_all(state.evidence.looks(), state.evidence.count());
      histories_[state.id] = {std::move(kept), ended.ends};
    }
    if (ended.best_view == nullptr) return;
    const StoredCrop crop = stored_crop(*ended.best_view, kTrackJpegQuality);
    track.crop = {record_.spool.append(crop.jpeg), crop.landmarks};
  }

  void finish(const FileFeed& feed) {
    record_.summary = {feed.is_photo(), feed.seconds(), feed.damage() ? feed.damage()->cause() : ""};
    record_.key = feed.key();
    if (!packed_.empty()) end_run();
    end_frame(feed.seconds());
    for (std::optional<Seam>* seam : {&stretch_.start, &stretch_.end}) {
      if (*seam) std::tie((*seam)->width, (*seam)->height) = feed.size();
    }
    for (auto& [number, track] : tracks_) {
      if (track.spans.empty()) continue;
      record_.tracks.push_back(std::move(track));
      if (stretch_.start || stretch_.end) stretch_.histories.push_back(std::move(histories_.at(number)));
    }
  }

 private:
  void end_run() { record_.frames.push_back(record_.spool.append(std::exchange(packed_, {}))); }

  void end_frame(double time) {
    for (TrackRecord* track : on_screen_) track->spans.back().to = time;
    on_screen_.clear();
  }

  StretchRecord& stretch_;
  ScanRecord& record_;
  const ReadOptions& read_;
  bool keep_frames_;
  std::string packed_;
  std::map<int64_t, TrackRecord> tracks_;
  std::map<int64_t, TrackHistory> histories_;
  std::vector<TrackRecord*> on_screen_;
};

/// Leaves `value` as it is unless a number follows `key`.
template <class Number>
bool read_setting(std::string_view text, std::string_view key, Number& value) {
  const size_t at = text.find(key);
  return at != std::string_view::npos &&
         std::from_chars(text.data() + at + key.size(), text.data() + text.size(), value).ec == std::errc();
}

}  // namespace

std::string text_of(const ScanSettings& settings) {
  const ReadOptions read = read_options(settings);
  return fmt::format("from={} to={} fps={} quick={} min-face={} glimpses={}", read.from, read.to, read.fps, read.quick,
                     settings.min_face ? fmt::to_string(*settings.min_face) : "auto", settings.for_hiding);
}

ScanSettings settings_from(const std::string& text) {
  ScanSettings settings{.preset = text.find("quick=true") != std::string::npos ? Preset::fast : Preset::full,
                        .for_hiding = text.ends_with("glimpses=true")};
  read_setting(text, "from=", settings.from);
  read_setting(text, "to=", settings.to);
  read_setting(text, "fps=", settings.fps);
  if (float min_face = 0; read_setting(text, "min-face=", min_face)) settings.min_face = min_face;
  return settings;
}

std::string scanner_of(const FaceModels& models) {
  return fmt::format("pipeline={} detector={:.16} precision={},{}", kPipelineVersion, models.pack().detector.sha256,
                     name_of(models.detector_precision()), name_of(models.embedder_precision()));
}

ScanResult record_stretch(const std::filesystem::path& file, const FaceModels& models, const RecordOptions& options,
                          const ReadOptions& read, const ProgressSink& progress) {
  ScanResult result;
  Recorder recorder(result.stretch, read, options.keep_frames);
  PipelineOptions tracking = pipeline_options(options.settings);
  tracking.keep_views = options.keep_crops;
  tracking.takes_over = read.key.has_value();
  tracking.on_track_end = [&](const EndedTrack& track) { recorder.add(track); };
  Pipeline pipeline(models, same_face_threshold(models.pack()), tracking, [&](const TrackedFrame& frame) {
    recorder.add(frame);
    ++result.frames;
  });
  FileFeed feed(file, read, pipeline);
  while (!feed.has_ended()) {
    feed.step();
    if (progress) progress(feed.share_read());
  }
  recorder.finish(feed);
  result.times = pipeline.times();
  return result;
}

}  // namespace l1face
