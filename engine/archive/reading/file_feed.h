// Feeds one video or photo to a pipeline, a frame at a time. One thread at a time uses a FileFeed.
#pragma once

#include <l1face/archive_options.h>

#include "engine/media/video/video_reader.h"
#include "engine/pipeline/pipeline.h"

namespace l1face {

ReadOptions read_options(const ScanSettings& settings);
PipelineOptions pipeline_options(const ScanSettings& settings);

class FileFeed {
 public:
  /// `pipeline` must outlive the feed. Its frames bear their numbers in the file.
  FileFeed(std::filesystem::path file, const ReadOptions& read, Pipeline& pipeline);

  /// Reads a frame, or at the end finishes the pipeline.
  void step();
  bool has_ended() const { return has_ended_; }

  bool is_photo() const { return !video_; }
  /// A video's width and height, from its first step on.
  std::pair<int, int> size() const { return size_; }
  /// At the end: the file's picture_key(), if that comes from the pixels that were read.
  const std::string& key() const { return key_; }
  /// When the last frame that was read goes off.
  double seconds() const { return seconds_; }
  /// 0 if the file does not say how long it is.
  double share_read() const;
  /// At the end: where part of the file was lost, if anywhere.
  const std::optional<Error>& damage() const { return damage_; }

 private:
  std::filesystem::path file_;
  ReadOptions read_;
  std::optional<VideoReader> video_;
  Pipeline& pipeline_;
  std::pair<int, int> size_;
  std::string key_;
  double seconds_ = 0;
  bool has_ended_ = false;
  std::optional<Error> damage_;
};

}  // namespace l1face
