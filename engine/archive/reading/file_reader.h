// Gets the record of one file: its stretches from the index if they are there, and else from a core or another machine.
// Any number of threads may use a FileReader at once.
#pragma once

#include "engine/archive/reading/recorder.h"
#include "engine/archive/store/scan_index.h"
#include "engine/core/shared_parts.h"

namespace l1face {

struct FileRecord {
  ScanRecord record;
  bool may_grow = false;
  Opening opening;
  std::vector<EarlierRecording> unrelated;  ///< Those under its path that it does not continue.
};

class FileReader {
 public:
  struct Setup {
    ScanIndex& index;
    std::mutex& index_turn;  ///< Held by whoever uses the index.
    const FaceModels& models;
    const RecordOptions& options;
    const RemoteScanner& remote;
    SharedParts& cores;
    int64_t last_erasure;  ///< Of the index, at the start.
  };

  explicit FileReader(const Setup& setup) : setup_(setup) {}

  /// `picture` is 0 for one that the index does not know.
  FileRecord read(const std::filesystem::path& file, int64_t picture, const ProgressSink& progress) const;

 private:
  StretchRecord record(const std::filesystem::path& file, const ReadOptions& read, const ProgressSink& progress) const;
  std::string key_of(const Stretch& stretch) const;
  std::optional<StretchRecord> saved(const Stretch& stretch) const;
  void save(const std::filesystem::path& file, int64_t picture, const Stretch& stretch,
            const StretchRecord& record) const;
  bool may_hold_forgotten(const std::filesystem::path& file, int64_t picture) const;

  Setup setup_;
};

}  // namespace l1face
