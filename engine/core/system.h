// What the engine asks of the operating system beyond standard C++.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <utility>

namespace l1face {

/// The number of cores that this process may run on.
int usable_cores();

struct FileStatus {
  std::pair<uint64_t, uint64_t> id;  ///< Device and inode: the same through every link, and after a rename.
  int64_t size = 0;
  std::pair<int64_t, int64_t> modified;  ///< Seconds and nanoseconds.

  bool operator==(const FileStatus&) const = default;
};

/// Follows links. If it returns nothing, errno says why.
std::optional<FileStatus> status_of(const std::filesystem::path& file);

}  // namespace l1face
