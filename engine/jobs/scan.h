// Says who is in one video or photo, and when. It runs on the calling thread, and any number may run at once.
#pragma once

#include <filesystem>

#include "engine/jobs/appearances.h"
#include "engine/pipeline/pipeline.h"

namespace l1face {

/// Any of the callbacks may be empty, and may throw to stop the scan.
struct ScanOptions {
  PipelineOptions pipeline;
  Pipeline::Sink on_frame;
  /// Seconds of video that were read, and that the file claims to hold (0 if it does not say).
  std::function<void(double done, double total)> progress;
};

struct ScanResult {
  bool is_photo = false;  ///< A photo is one frame, at time 0.
  int64_t frames = 0;
  std::vector<Appearance> appearances;
  StageTimes times;
  std::optional<std::string> damage;  ///< If part of the file could not be read: one line that says where.
};

ScanResult scan_file(const std::filesystem::path& file, const FaceModels& models, std::shared_ptr<const Roster> roster,
                     const ScanOptions& options = {});

}  // namespace l1face
