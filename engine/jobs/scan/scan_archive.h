// Brings a scan index up to date with some files, on several cores.
#pragma once

#include "engine/jobs/scan/recorder.h"
#include "engine/jobs/scan/scan_index.h"

namespace l1face {

struct ScannedFile {
  std::filesystem::path path;
  int64_t scan = 0;  ///< In the index.
};

/// Both lists are in the order of the files, whichever finished first.
struct ArchiveScan {
  std::vector<ScannedFile> files;
  std::vector<std::string> failures;  ///< "PATH: cause" for each file that gave nothing.
  size_t decoded = 0;                 ///< How many were not in the index.
};

/// Scans the files that the index lacks, each on one of `threads` workers, and stores them about once a second, so a
/// run that is stopped loses only the files under way. `progress` gets the share of their bytes that is done, on the
/// calling thread, and may throw to stop.
ArchiveScan scan_archive(std::span<const std::filesystem::path> files, const FaceModels& models,
                         const std::shared_ptr<const Roster>& roster, const RecordOptions& options, int threads,
                         ScanIndex& index, const std::function<void(double)>& progress);

}  // namespace l1face
