// A connection to a scan index that may not exist yet, or be replaced. One thread at a time uses an IndexLink.
#pragma once

#include "engine/archive/store/scan_index.h"
#include "engine/core/system.h"

namespace l1face {

class IndexLink {
 public:
  explicit IndexLink(std::filesystem::path file) : file_(std::move(file)) {}

  /// Connects to the file that has the name now. Null while there is none.
  std::shared_ptr<ScanIndex> current() {
    const std::optional<FileStatus> status = file_.empty() ? std::nullopt : status_of(file_);
    if (!status || status->id != id_ || (index_ && index_->is_stale())) index_.reset();
    if (status && !index_) {
      index_ = ScanIndex::open(file_);
      id_ = status->id;
    }
    return index_;
  }

 private:
  std::filesystem::path file_;
  std::shared_ptr<ScanIndex> index_;
  decltype(FileStatus::id) id_;
};

}  // namespace l1face
