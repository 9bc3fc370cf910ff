// Which folders an index follows, and how their new files are scanned.
#pragma once

#include <l1face/archive_options.h>

#include <map>

#include "engine/archive/store/scan_index.h"

namespace l1face {

struct FolderRule {
  std::optional<ScanSettings> settings{};  ///< Empty if the folder is not followed.
  std::vector<std::string> exclude{};
};

/// By folder_path(). The innermost holds.
using FolderRules = std::map<std::filesystem::path, FolderRule>;

std::filesystem::path folder_path(const std::filesystem::path& folder);
/// Whether `path` is `folder`, or lies in it. Both are spelt by index_path().
bool lies_within(const std::filesystem::path& path, const std::filesystem::path& folder);

FolderRules folder_rules(ScanIndex& index);
/// In place of all that was said of the folder and those within it.
void set_folder_rule(ScanIndex& index, const std::filesystem::path& folder,
                     const std::optional<ScanSettings>& settings);
/// Follows a folder that was scanned, unless something has been said of it. What was left out stays out.
void note_scanned_folder(ScanIndex& index, const std::filesystem::path& folder, const AddOptions& options);

}  // namespace l1face
