// Tells whether a media file is one that was seen before, without reading all of it.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>

namespace l1face {

struct FileStamp {
  int64_t size = 0;
  std::string text;  ///< That size and the modification time, as an index keeps them.
};

/// Throws if `media` is missing, unreadable or empty.
FileStamp stamp_of(const std::filesystem::path& media);

/// The local day of a stamp's time. Today for an empty one.
std::chrono::sys_days day_in(const std::string& stamp);

enum class FileState { unchanged, changed, gone };
FileState state_of(const std::filesystem::path& media, const std::string& stamp);

/// The path under which an index knows a file.
std::filesystem::path index_path(const std::filesystem::path& media);

/// Pieces from all over a file. The ends alone would not do: two uncompressed scans with white margins share them.
class FileSamples {
 public:
  FileSamples(const std::filesystem::path& media, int64_t size);

  /// Stands for a file with these samples and that stamp, wherever it is moved.
  std::string fingerprint(const std::string& stamp) const;
  /// The same whatever its modification time, so it outlasts `touch` and a plain `cp`.
  std::string content() const { return fingerprint(""); }

 private:
  std::string bytes_;
};

}  // namespace l1face
