// A connection to a scan index that may not exist yet, or be replaced. One thread at a time uses an IndexLink.
#pragma once

#include "engine/archive/scan_index.h"
#include "engine/core/system.h"

namespace l1face {

class IndexLink {
 public:
  IndexLink(std::filesystem::path file, EmbedderId embedder) : file_(std::move(file)), embedder_(std::move(embedder)) {}

  /// Connects to the file that has the name now. Null while there is none.
  std::shared_ptr<ScanIndex> current() {
    const std::optional<FileStatus> status = file_.empty() ? std::nullopt : status_of(file_);
    if (!status || status->id != id_) index_.reset();
    if (status && !index_) {
      index_ = ScanIndex::open(file_, embedder_);
      id_ = status->id;
    }
    return index_;
  }

 private:
  std::filesystem::path file_;
  EmbedderId embedder_;
  std::shared_ptr<ScanIndex> index_;
  decltype(FileStatus::id) id_;
};

}  // namespace l1face
