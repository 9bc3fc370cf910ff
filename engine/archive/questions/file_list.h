// The files of an index, as a collection lists and searches them.
#pragma once

#include <l1face/browsing.h>

#include "engine/archive/questions/file_lists.h"

namespace l1face {

struct FileEntry : ListedFile {
  std::string folded_paths;  ///< Of all its copies, each ending in a zero.
  std::chrono::sys_days day{};
};

/// A file's place is its position in `entries`.
struct FileList {
  FileList() = default;
  explicit FileList(std::vector<ListedFile> files);

  std::optional<size_t> place_of(int64_t scan) const;
  /// Files that are not among them keep the day of their last change.
  void set_days(const FileDays& days);

  std::vector<FileEntry> entries;      ///< By scan.
  std::vector<uint32_t> newest_first;  ///< Places. Those of one day come by their paths.
  std::vector<FolderCount> folders;    ///< By path.
};

}  // namespace l1face
