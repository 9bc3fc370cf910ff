// Records the tracks of one video or photo. It runs on the calling thread, and any number may run at once.
#pragma once

#include "engine/archive/file_feed.h"
#include "engine/archive/scan_record.h"

namespace l1face {

struct RecordOptions {
  ScanSettings settings;
  bool keep_frames = false;
  bool keep_crops = false;
};

/// As an index keeps them. Scans with the same text can stand in for each other.
std::string text_of(const ScanSettings& settings);
/// The other way. What the text does not say stays at its default.
ScanSettings settings_from(const std::string& text);
/// All else that decides what a scan finds, but for the embedder: a stored scan with another text is older.
std::string scanner_of(const FaceModels& models);

struct ScanResult {
  ScanRecord record;
  int64_t frames = 0;
  StageTimes times;
};

ScanResult record_file(const std::filesystem::path& file, const FaceModels& models, const RecordOptions& options = {},
                       const ProgressSink& progress = {});

}  // namespace l1face
