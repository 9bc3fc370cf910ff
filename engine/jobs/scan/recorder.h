// Records the tracks of one video or photo. It runs on the calling thread, and any number may run at once.
#pragma once

#include <filesystem>

#include "engine/io/video_reader.h"
#include "engine/jobs/scan/scan_record.h"
#include "engine/pipeline/pipeline.h"

namespace l1face {

struct RecordOptions {
  PipelineOptions pipeline;
  ReadOptions read;
  bool keep_frames = false;
  bool keep_crops = false;

  /// Those that change what a scan finds, as text. Scans with equal settings can stand in for each other.
  std::string settings() const;
};

struct ScanResult {
  ScanRecord record;
  int64_t frames = 0;
  StageTimes times;
};

/// The roster only tells which faces deserve more looks. `progress` gets the share that has been read, and may throw
/// to stop the scan.
ScanResult record_file(const std::filesystem::path& file, const FaceModels& models,
                       std::shared_ptr<const Roster> roster, const RecordOptions& options = {},
                       const std::function<void(double)>& progress = {});

}  // namespace l1face
