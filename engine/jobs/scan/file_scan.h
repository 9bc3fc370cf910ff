// Feeds one video or photo to a pipeline, a frame at a time. One thread at a time uses a FileScan.
#pragma once

#include <deque>

#include "engine/io/video_reader.h"
#include "engine/pipeline/pipeline.h"

namespace l1face {

class FileScan {
 public:
  /// `sink` gets frames under their numbers in the file. `models` must outlive the scan.
  FileScan(std::filesystem::path file, const FaceModels& models, std::shared_ptr<const Roster> roster,
           const PipelineOptions& options, const ReadOptions& read, const Pipeline::Sink& sink);

  /// Reads a frame, or at the end hands the sink all that was held back.
  void step();
  bool has_ended() const { return has_ended_; }

  bool is_photo() const { return !video_; }
  /// When the last frame that was read goes off.
  double seconds() const { return seconds_; }
  /// 0 if the file does not say how long it is.
  double share_read() const;
  /// At the end: if part of the file was lost, one line that names it and says where.
  const std::optional<std::string>& damage() const { return damage_; }
  const StageTimes& times() const { return pipeline_.times(); }

 private:
  std::filesystem::path file_;
  ReadOptions read_;
  std::optional<VideoReader> video_;
  std::deque<int64_t> numbers_;  ///< Of the frames that the pipeline still holds back.
  Pipeline pipeline_;
  double seconds_ = 0;
  bool has_ended_ = false;
  std::optional<std::string> damage_;
};

}  // namespace l1face
