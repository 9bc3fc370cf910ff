#include "engine/archive/file_lists.h"

#include <algorithm>
#include <unordered_map>

#include "engine/archive/file_identity.h"
#include "engine/archive/recorder.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

const StoredScan& fullest(std::span<const StoredScan> scans) {
  if (scans.size() == 1) return scans.front();
  return *std::ranges::max_element(scans, {}, [](const StoredScan& scan) {
    const ScanSettings settings = settings_from(scan.settings);
    return std::tuple(settings.to - settings.from, -settings.from, settings.fps == 0, settings.fps,
                      !settings.for_hiding, scan.id);
  });
}

/// The scan that was added is looked up again, since another program may have replaced it with a newer one.
const StoredScan& scan_to_use(std::span<const StoredScan> scans, const ListedFile* added) {
  const auto same = std::ranges::find(scans, added != nullptr ? added->scan.settings : "", &StoredScan::settings);
  return same != scans.end() ? *same : fullest(scans);
}

const ListedFile* find_added(const AddedFiles& added, const fs::path& file) {
  const auto found = added.find(file);
  return found != added.end() ? &found->second : nullptr;
}

}  // namespace

std::vector<KnownFile> current_files(ScanIndex& index, const FileFilter& is_wanted) {
  std::unordered_map<std::string, std::vector<KnownFile>> paths_of;
  index.for_each_file(is_wanted, [&](KnownFile file) { paths_of[file.fingerprint].push_back(std::move(file)); });
  std::vector<KnownFile> files;
  for (auto& [fingerprint, paths] : paths_of) {
    const size_t before = files.size();
    const auto is_there = [](const KnownFile& file) { return state_of(file.path, file.stamp) == FileState::unchanged; };
    if (paths.size() > 1) std::ranges::copy_if(paths, std::back_inserter(files), is_there);
    if (files.size() == before) files.push_back(std::move(paths.front()));
  }
  std::ranges::sort(files, {}, &KnownFile::path);
  return files;
}

void for_each_current_file(ScanIndex& index, const std::function<void(const KnownFile&, const StoredScan&)>& visit) {
  constexpr size_t kFilesALock = 10'000;
  const std::vector<KnownFile> files = current_files(index);
  for (size_t first = 0; first < files.size(); first += kFilesALock) {
    const sqlite::Transaction snapshot = index.snapshot();
    for (const KnownFile& file : std::span(files).subspan(first, std::min(kFilesALock, files.size() - first))) {
      if (const std::vector<StoredScan> scans = index.scans_of(file.fingerprint); !scans.empty())
        visit(file, fullest(scans));
    }
  }
}

std::vector<ListedFile> list_files(ScanIndex& index, const AddedFiles& added, const FileFilter& is_wanted) {
  const std::vector<KnownFile> known = current_files(index, is_wanted);
  std::vector<ListedFile> files;
  const sqlite::Transaction snapshot = index.snapshot();
  for (const KnownFile& file : known) {
    const std::vector<StoredScan> scans = index.scans_of(file.fingerprint);
    const ListedFile* spelt = find_added(added, file.path);
    if (!scans.empty()) files.push_back({spelt != nullptr ? spelt->path : file.path, scan_to_use(scans, spelt)});
  }
  return files;
}

std::vector<ListedFile> list_files(ScanIndex& index, const AddedFiles& added, std::span<const fs::path> files) {
  std::vector<ListedFile> listed;
  const sqlite::Transaction snapshot = index.snapshot();
  for (const fs::path& file : files) {
    const ListedFile* as_added = find_added(added, index_path(file));
    const std::vector<StoredScan> scans =
        as_added != nullptr ? index.scans_of(as_added->scan.fingerprint) : scans_at(index, file);
    if (!scans.empty()) listed.push_back({file, scan_to_use(scans, as_added)});
  }
  return listed;
}

std::vector<StoredScan> scans_at(ScanIndex& index, const fs::path& media) {
  const std::optional<KnownFile> known = index.known_file(media);
  std::vector<StoredScan> scans;
  if (known && (known->stamp.empty() || state_of(media, known->stamp) != FileState::changed)) {
    scans = index.scans_of(known->fingerprint);
  } else {
    const FileStamp stamp = stamp_of(media);  // It may have been moved here.
    scans = index.scans_of(FileSamples(media, stamp.size).fingerprint(stamp.text));
  }
  if (scans.empty())
    throw Error(Errc::not_found, media, "is not in " + index.file().string() + ", or has changed since");
  return scans;
}

bool is_scanned(ScanIndex& index, const fs::path& media) {
  const sqlite::Transaction snapshot = index.snapshot();
  const std::optional<KnownFile> known = index.known_file(media);
  return known && state_of(media, known->stamp) == FileState::unchanged && !index.scans_of(known->fingerprint).empty();
}

std::map<std::string, std::vector<fs::path>> files_with_older_scans(ScanIndex& index, const std::string& scanner) {
  std::map<std::string, std::vector<fs::path>> older;
  for (const KnownFile& file : current_files(index)) {
    for (const StoredScan& scan : index.scans_of(file.fingerprint)) {
      if (scan.scanner != scanner && state_of(file.path, file.stamp) == FileState::unchanged)
        older[scan.settings].push_back(file.path);
    }
  }
  return older;
}

std::vector<int64_t> scan_ids(std::span<const ListedFile> files) {
  std::vector<int64_t> ids(files.size());
  std::ranges::transform(files, ids.begin(), [](const ListedFile& file) { return file.scan.id; });
  return ids;
}

}  // namespace l1face
