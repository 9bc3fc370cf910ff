// Notices which of an index's files have left a folder that is being scanned.
#pragma once

#include <unordered_set>

#include "engine/archive/store/scan_index.h"

namespace l1face {

/// One that is missing, empty, unreadable or excluded. Its disk may only be unplugged, so its files are not gone.
struct AwayFolder {
  Error notice;
  std::vector<KnownFile> files;  ///< Spelt from the scanned folder on. None if it is excluded.
};

/// `found` has the index_path() of every file that the walk of `folder` gave. Call it once those are stored.
std::vector<AwayFolder> sweep_folder(ScanIndex& index, const std::filesystem::path& folder,
                                     const std::unordered_set<std::string>& found,
                                     std::span<const std::string> exclude);

/// For pictures that were found at new paths: their other files have moved there, if they are missing.
void note_moves(ScanIndex& index, const std::set<int64_t>& pictures);

/// Takes every file below `folder` that is not there for gone, away or not.
void give_up_folder(ScanIndex& index, const std::filesystem::path& folder);

}  // namespace l1face
