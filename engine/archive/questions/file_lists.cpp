#include "engine/archive/questions/file_lists.h"

#include <algorithm>

#include "engine/archive/reading/recorder.h"
#include "engine/archive/store/file_identity.h"
#include "engine/media/picture_key.h"

namespace l1face {
namespace {

namespace fs = std::filesystem;

/// Files that are looked up under one lock. More would hold writers up for longer.
constexpr size_t kFilesALock = 10'000;

/// The scan that was added is looked up again, since another program may have replaced it with a newer one.
const StoredScan& scan_to_use(std::span<const StoredScan> scans, const ListedFile* added) {
  const auto same = std::ranges::find(scans, added != nullptr ? added->scan.settings : "", &StoredScan::settings);
  return same != scans.end() ? *same : fullest(scans);
}

const ListedFile* find_added(const AddedFiles& added, const fs::path& file) {
  const auto found = added.find(file);
  return found != added.end() ? &found->second : nullptr;
}

bool is_unchanged(const KnownFile& file) { return state_of(file.path, file.stamp) == FileState::unchanged; }

/// Without their scans, but for the picture.
std::vector<ListedFile> one_file_a_picture(std::vector<KnownFile> known) {
  std::ranges::sort(known, {}, [](const KnownFile& file) { return std::tie(file.picture, file.path); });
  std::vector<ListedFile> files;
  for (auto first = known.begin(), last = first; first != known.end(); first = last) {
    last = std::find_if(first, known.end(), [&](const KnownFile& file) { return file.picture != first->picture; });
    auto chosen = last - first > 1 ? std::find_if(first, last, is_unchanged) : last;
    if (chosen == last) chosen = first;
    ListedFile& file =
        files.emplace_back(ListedFile{std::move(chosen->path), std::move(chosen->stamp), {0, first->picture}});
    while (++chosen != last) {
      if (is_unchanged(*chosen)) file.copies.push_back(std::move(chosen->path));
    }
  }
  std::ranges::sort(files, {}, &ListedFile::path);
  return files;
}

}  // namespace

const StoredScan& fullest(std::span<const StoredScan> scans) {
  if (scans.size() == 1) return scans.front();
  return *std::ranges::max_element(scans, {}, [](const StoredScan& scan) {
    const ScanSettings settings = settings_from(scan.settings);
    return std::tuple(settings.to - settings.from, -settings.from, !settings.for_hiding, settings.fps == 0,
                      settings.fps, scan.id);
  });
}

int64_t naming_scan(ScanIndex& index, const StoredScan& scan) {
  const ScanSettings own = settings_from(scan.settings);
  const std::vector<StoredScan> scans = own.for_hiding ? index.scans_of(scan.picture) : std::vector<StoredScan>();
  if (scans.size() < 2) return scan.id;
  const ScanSettings other = settings_from(fullest(scans).settings);
  const bool is_alike = other.from == own.from && other.to == own.to;
  return is_alike && !other.for_hiding ? fullest(scans).id : scan.id;
}

std::vector<ListedFile> list_files(ScanIndex& index, const AddedFiles& added, const PictureFilter& is_wanted) {
  std::vector<ListedFile> files = one_file_a_picture(index.pictures().files(is_wanted));
  for (size_t first = 0; first < files.size(); first += kFilesALock) {
    const sqlite::Transaction snapshot = index.snapshot();
    for (ListedFile& file : std::span(files).subspan(first, std::min(kFilesALock, files.size() - first))) {
      const ListedFile* spelt = find_added(added, file.path);
      if (const std::vector<StoredScan> scans = index.scans_of(file.scan.picture); !scans.empty())
        file.scan = scan_to_use(scans, spelt);
      if (spelt != nullptr) file.path = spelt->path;
    }
  }
  std::erase_if(files, [](const ListedFile& file) { return file.scan.id == 0; });
  return files;
}

std::vector<ListedFile> list_files(ScanIndex& index, const AddedFiles& added, std::span<const fs::path> files) {
  std::vector<ListedFile> listed;
  const sqlite::Transaction snapshot = index.snapshot();
  for (const fs::path& file : files) {
    const ListedFile* as_added = find_added(added, index_path(file));
    std::vector<StoredScan> scans = index.scans_of(as_added != nullptr ? as_added->scan.picture : 0);
    if (scans.empty()) scans = scans_at(index, file);
    listed.push_back({file, as_added != nullptr ? as_added->stamp : "", scan_to_use(scans, as_added)});
  }
  return listed;
}

std::vector<StoredScan> scans_at(ScanIndex& index, const fs::path& media) {
  Pictures pictures = index.pictures();
  const std::optional<KnownFile> known = pictures.at(media);
  std::optional<int64_t> picture;
  if (known && known->is_there && (known->stamp.empty() || state_of(media, known->stamp) != FileState::changed)) {
    picture = known->picture;
  } else {
    const FileStamp stamp = stamp_of(media);  // It may have been moved here, copied or tagged.
    picture = pictures.with_key(Key::fingerprint, FileSamples(media, stamp.size).fingerprint(stamp.text));
    if (!picture) picture = pictures.with_key(Key::content, picture_key(media));
  }
  std::vector<StoredScan> scans = index.scans_of(picture.value_or(0));
  if (scans.empty())
    throw Error(Errc::not_found, media, "is not in " + index.file().string() + ", or has changed since");
  return scans;
}

std::optional<int64_t> known_picture(ScanIndex& index, const fs::path& media) {
  const std::optional<KnownFile> known = index.pictures().at(media);
  return known && is_unchanged(*known) ? std::optional(known->picture) : std::nullopt;
}

std::map<std::string, std::vector<fs::path>> files_with_older_scans(ScanIndex& index, const std::string& scanner) {
  std::map<std::string, std::vector<fs::path>> older;
  for (const ListedFile& file : list_files(index)) {
    for (const StoredScan& scan : index.scans_of(file.scan.picture)) {
      if (scan.scanner != scanner && is_unchanged({file.path, file.stamp})) older[scan.settings].push_back(file.path);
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
