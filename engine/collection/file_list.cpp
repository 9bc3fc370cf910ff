#include "engine/collection/file_list.h"

#include <numeric>

#include "engine/archive/file_identity.h"
#include "engine/archive/file_lists.h"
#include "engine/gallery/folded_text.h"

namespace l1face {

FileList::FileList(ScanIndex& index) {
  std::unordered_map<int64_t, size_t> place_by_scan;
  std::map<std::string, size_t> files_by_folder;
  for_each_current_file(index, [&](const KnownFile& file, const StoredScan& scan) {
    const auto [entry, is_new] = place_by_scan.try_emplace(scan.id, entries.size());
    if (is_new)
      entries.push_back({scan.id, file.path, "", file.stamp, file.fingerprint, scan.summary, day_in(file.stamp)});
    entries[entry->second].folded_paths += folded(file.path.native()) + '\0';
    ++files_by_folder[file.path.parent_path() / ""];
  });
  std::ranges::sort(entries, {}, &FileEntry::scan);
  for (const auto& [path, files] : files_by_folder) folders.push_back({path, files});
  set_days({});
}

std::optional<size_t> FileList::place_of(int64_t scan) const {
  const auto found = std::ranges::lower_bound(entries, scan, {}, &FileEntry::scan);
  return found != entries.end() && found->scan == scan ? std::optional<size_t>(found - entries.begin()) : std::nullopt;
}

void FileList::set_days(const FileDays& days) {
  for (FileEntry& file : entries) {
    if (const auto found = days.find(file.fingerprint); found != days.end())
      file.day = found->second.value_or(file.day);
  }
  newest_first.resize(entries.size());
  std::iota(newest_first.begin(), newest_first.end(), 0);
  std::ranges::sort(newest_first, [&](uint32_t a, uint32_t b) {
    return std::tie(entries[b].day, entries[a].path) < std::tie(entries[a].day, entries[b].path);
  });
}

}  // namespace l1face
