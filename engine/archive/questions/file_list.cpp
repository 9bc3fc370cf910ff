#include "engine/archive/questions/file_list.h"

#include <numeric>

#include "engine/archive/store/file_identity.h"
#include "engine/gallery/folded_text.h"

namespace l1face {

FileList::FileList(std::vector<ListedFile> files) {
  std::ranges::sort(files, {}, [](const ListedFile& file) { return file.scan.id; });
  std::map<std::string, size_t> files_by_folder;
  entries.reserve(files.size());
  for (ListedFile& file : files) {
    FileEntry& entry = entries.emplace_back(FileEntry{std::move(file)});
    entry.day = day_in(entry.stamp);
    const auto add_path = [&](const std::filesystem::path& path) {
      entry.folded_paths += folded(path.native()) + '\0';
      ++files_by_folder[path.parent_path() / ""];
    };
    add_path(entry.path);
    std::ranges::for_each(entry.copies, add_path);
  }
  for (const auto& [path, count] : files_by_folder) folders.push_back({path, count});
  set_days({});
}

std::optional<size_t> FileList::place_of(int64_t scan) const {
  const auto found = std::ranges::lower_bound(entries, scan, {}, [](const FileEntry& file) { return file.scan.id; });
  return found != entries.end() && found->scan.id == scan ? std::optional<size_t>(found - entries.begin())
                                                          : std::nullopt;
}

void FileList::set_days(const FileDays& days) {
  for (FileEntry& file : entries) {
    if (const auto found = days.find(file.scan.picture); found != days.end())
      file.day = found->second.value_or(file.day);
  }
  newest_first.resize(entries.size());
  std::iota(newest_first.begin(), newest_first.end(), 0);
  std::ranges::sort(newest_first, [&](uint32_t a, uint32_t b) {
    return std::tie(entries[b].day, entries[a].path.native()) < std::tie(entries[a].day, entries[b].path.native());
  });
}

}  // namespace l1face
