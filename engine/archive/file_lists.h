// Which files of a scan index a question is about, and which of each file's scans answers it.
#pragma once

#include <map>

#include "engine/archive/scan_index.h"

namespace l1face {

struct ListedFile {
  std::filesystem::path path;
  StoredScan scan;
};

/// How the files that one Archive has added were spelt and scanned, by their index_path().
using AddedFiles = std::map<std::string, ListedFile>;

/// Every path at which a wanted content still is, or else one at which it was: a disk that is not mounted keeps its
/// files. In the order of their paths.
std::vector<KnownFile> current_files(ScanIndex& index, const FileFilter& is_wanted = {});

/// Visits each of them with the scan that has read the most, and lets writers in now and then.
void for_each_current_file(ScanIndex& index, const std::function<void(const KnownFile&, const StoredScan&)>& visit);

/// Those files with their scans: as they were `added`, or else the one that has read the most.
std::vector<ListedFile> list_files(ScanIndex& index, const AddedFiles& added, const FileFilter& is_wanted = {});
/// The same for `files`, as they are spelt there. Throws if one is not in the index.
std::vector<ListedFile> list_files(ScanIndex& index, const AddedFiles& added,
                                   std::span<const std::filesystem::path> files);

/// The scans of what is at `media` now or, if it is gone, of what was there. Throws if there are none.
std::vector<StoredScan> scans_at(ScanIndex& index, const std::filesystem::path& media);

/// Whether the index has a scan of `media` as it is now, under that path.
bool is_scanned(ScanIndex& index, const std::filesystem::path& media);
/// The files that are still as they were when another scanner read them, by the settings of those scans.
std::map<std::string, std::vector<std::filesystem::path>> files_with_older_scans(ScanIndex& index,
                                                                                 const std::string& scanner);

std::vector<int64_t> scan_ids(std::span<const ListedFile> files);

}  // namespace l1face
