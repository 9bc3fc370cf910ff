// Finds the photos and videos in a folder. Any thread may call these.
#pragma once

#include <l1face/error.h>

#include <filesystem>
#include <span>
#include <vector>

namespace l1face {

struct Walk {
  /// Shell patterns, each for a name, a path from the folder on, or the path as it is found.
  std::span<const std::string> exclude{};
  /// Hears of each folder below that cannot be read, and once of all raw files. Without it, the former throw.
  ErrorSink passed_over{};
  /// Hears of what is left out on purpose: bins and previews, and further video streams.
  WarningSink note{};
  /// Such a file counts unopened.
  std::function<bool(const std::filesystem::path&)> is_known{};
};

/// The photos in `folder` and below, sorted by the bytes of each name in their paths. A file counts if its content or
/// its extension is a photo's, so that a damaged one gets reported. Hidden names, bins, snapshots, previews and
/// cameras' raw files are passed over, and a folder is walked once, however many links lead to it.
std::vector<std::filesystem::path> find_photos(const std::filesystem::path& folder);
/// The same for photos and videos. Files that hold only sound are passed over.
std::vector<std::filesystem::path> find_media(const std::filesystem::path& folder, const Walk& walk);
/// Whether a walk of `folder` with these patterns passes over `path`, if it gets that far.
bool is_excluded(const std::filesystem::path& path, const std::filesystem::path& folder,
                 std::span<const std::string> patterns);

bool counts_as_photo(const std::filesystem::path& file);
/// Tells `note` if only one of the file's video streams will be read.
void note_further_streams(const std::filesystem::path& file, const WarningSink& note);

}  // namespace l1face
