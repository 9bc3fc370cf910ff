#include "engine/archive/reading/folder_sweep.h"

#include <fmt/format.h>

#include "engine/archive/store/file_identity.h"
#include "engine/media/folders.h"

namespace l1face {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kIsExcluded = "is excluded";

/// Empty if it is not away. Hidden files do not count, since programs leave those in a mount point.
std::string_view why_away(const fs::path& folder) {
  std::error_code failure;
  for (fs::directory_iterator entry(folder, failure); !failure && entry != end(entry); entry.increment(failure)) {
    if (const std::string name = entry->path().filename(); !name.starts_with('.') && name != "lost+found") return "";
  }
  return !failure ? "is empty" : failure == std::errc::no_such_file_or_directory ? "is missing" : "cannot be read";
}

bool is_missing(const fs::path& file) {
  std::error_code ignored;
  return fs::symlink_status(file, ignored).type() == fs::file_type::not_found;
}

bool has_moved(ScanIndex& index, const KnownFile& file) {
  return is_missing(file.path) && std::ranges::any_of(index.pictures().files_of(file.picture), [](const KnownFile& it) {
           return state_of(it.path, it.stamp) == FileState::unchanged;
         });
}

void note_gone(ScanIndex& index, std::vector<KnownFile> files) {
  if (files.empty()) return;
  index.write([&] {
    for (KnownFile& file : files) {
      file.is_there = false;
      // Another program may have found it again.
      if (const auto now = index.pictures().at(file.path); now && now->picture == file.picture)
        index.pictures().put(file);
    }
  });
}

void note_missing(ScanIndex& index, std::vector<KnownFile> files) {
  std::erase_if(files, [](const KnownFile& file) { return !is_missing(file.path); });
  note_gone(index, std::move(files));
}

}  // namespace

std::vector<AwayFolder> sweep_folder(ScanIndex& index, const fs::path& folder,
                                     const std::unordered_set<std::string>& found,
                                     std::span<const std::string> exclude) {
  std::map<fs::path, std::string_view> reasons;
  const auto outermost_away = [&](const fs::path& inside) {
    fs::path way = folder;
    for (const fs::path& name : inside) {
      const auto [reason, is_new] = reasons.try_emplace(way);
      if (is_new) reason->second = way != folder && is_excluded(way, folder, exclude) ? kIsExcluded : why_away(way);
      if (!reason->second.empty()) return way;
      way /= name;
    }
    return fs::path();
  };

  const fs::path root = index_path(folder / "");
  std::vector<KnownFile> gone;
  std::map<fs::path, std::vector<KnownFile>> away;
  for (KnownFile& file : index.pictures().files_below(folder)) {
    if (found.contains(file.path)) continue;
    const fs::path inside = file.path.lexically_relative(root), holder = outermost_away(inside);
    if (holder.empty() ? is_missing(file.path) : has_moved(index, file)) {
      gone.push_back(std::move(file));
    } else if (!holder.empty()) {
      away[holder].push_back({folder / inside, file.stamp, file.picture});
    }
  }
  if (index.is_writable()) note_gone(index, std::move(gone));

  std::vector<AwayFolder> folders;
  for (auto& [path, files] : away) {
    const bool is_left_out = reasons[path] == kIsExcluded;
    const std::string cause = fmt::format("{}, and the index keeps its {} {}{}", reasons[path], files.size(),
                                          files.size() == 1 ? "file" : "files",
                                          is_left_out ? "" : "; if they are gone for good, prune the index of it");
    folders.push_back({{Errc::not_found, path, cause}, is_left_out ? std::vector<KnownFile>() : std::move(files)});
  }
  return folders;
}

void note_moves(ScanIndex& index, const std::set<int64_t>& pictures) {
  std::vector<KnownFile> files;
  {
    const sqlite::Transaction snapshot = index.snapshot();
    for (const int64_t picture : pictures) {
      std::vector<KnownFile> copies = index.pictures().files_of(picture);
      if (copies.size() > 1) std::ranges::move(copies, std::back_inserter(files));
    }
  }
  note_missing(index, std::move(files));
}

void give_up_folder(ScanIndex& index, const fs::path& folder) {
  note_missing(index, index.pictures().files_below(folder));
}

}  // namespace l1face
