// Which files of a scan index a question is about, and which of each picture's scans answers it.
#pragma once

#include <map>

#include "engine/archive/store/scan_index.h"

namespace l1face {

struct ListedFile {
  std::filesystem::path path;
  std::string stamp;
  StoredScan scan;
  std::vector<std::filesystem::path> copies{};  ///< Other paths at which it still is.
};

/// How the files that one Archive has added were spelt and scanned, by their index_path().
using AddedFiles = std::map<std::string, ListedFile>;

/// The one that has read the most, though making a blurred copy changes no answer. Requires that there is any.
const StoredScan& fullest(std::span<const StoredScan> scans);

/// Whose names count for a scan: its own, unless it was made for hiding and the fullest has read the same time.
int64_t naming_scan(ScanIndex& index, const StoredScan& scan);

/// Each wanted picture that is not gone, once: at a path where it still is, or else at one where it was. Its scan is
/// the one that was `added`, or else the fullest. In the order of their paths.
std::vector<ListedFile> list_files(ScanIndex& index, const AddedFiles& added = {}, const PictureFilter& is_wanted = {});
/// The same for each of `files`, as they are spelt there. Throws if one is not in the index.
std::vector<ListedFile> list_files(ScanIndex& index, const AddedFiles& added,
                                   std::span<const std::filesystem::path> files);

/// The scans of what is at `media` now or, if that is away, of what was there. Throws if there are none.
std::vector<StoredScan> scans_at(ScanIndex& index, const std::filesystem::path& media);

/// The picture at `media`, if the index knows the file as it is now.
std::optional<int64_t> known_picture(ScanIndex& index, const std::filesystem::path& media);

/// The files that are still as they were when another scanner read them, by the settings of those scans.
std::map<std::string, std::vector<std::filesystem::path>> files_with_older_scans(ScanIndex& index,
                                                                                 const std::string& scanner);

std::vector<int64_t> scan_ids(std::span<const ListedFile> files);

}  // namespace l1face
