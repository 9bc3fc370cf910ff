// Brings a scan index up to date with some files, on several cores.
#pragma once

#include "engine/archive/questions/file_lists.h"
#include "engine/archive/reading/inheritance.h"
#include "engine/archive/reading/recorder.h"

namespace l1face {

struct IndexingOptions {
  RecordOptions record;
  bool refresh = false;
  int threads = 0;
  ProgressSink progress;  ///< Gets the share of the bytes to read.
  RemoteScanner remote;
};

/// Both lists are in the order of the files, whichever finished first.
struct IndexedFiles {
  std::vector<ListedFile> files;
  std::vector<Error> failures;
  size_t decoded = 0;
};

/// Scans the files that the index lacks, and stores them about once a second, and a video's stretches as they end. So a
/// run that is stopped loses only what is under way. If it lacks none, nothing is written.
IndexedFiles index_files(ScanIndex& index, const FaceModels& models, const PeopleAtStart& people,
                         std::span<const std::filesystem::path> files, const IndexingOptions& options);

}  // namespace l1face
