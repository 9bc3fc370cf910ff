// Records the tracks of one photo, video or stretch. It runs on the calling thread, and any number may run at once.
#pragma once

#include "engine/archive/reading/file_feed.h"
#include "engine/archive/reading/stretch_record.h"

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
  StretchRecord stretch;
  int64_t frames = 0;
  StageTimes times;
};

/// `read` is what the settings ask for, or a stretch of that.
ScanResult record_stretch(const std::filesystem::path& file, const FaceModels& models, const RecordOptions& options,
                          const ReadOptions& read, const ProgressSink& progress);

}  // namespace l1face
