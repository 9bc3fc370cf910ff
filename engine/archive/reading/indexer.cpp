#include "engine/archive/reading/indexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "engine/archive/reading/drawing.h"
#include "engine/archive/reading/file_reader.h"
#include "engine/archive/reading/folder_sweep.h"
#include "engine/archive/store/file_identity.h"
#include "engine/core/workers.h"
#include "engine/media/media_kind.h"
#include "engine/media/picture_key.h"

namespace l1face {
namespace {
namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

/// Storing flushes the disk, and what is not stored yet is lost to a kill.
constexpr std::chrono::seconds kStoreInterval{1};
/// Files that are looked up under one lock: others get their turn at the index, and a killed run keeps most of this.
constexpr size_t kFilesABatch = 1024;
/// Each is a thread. A two-hour video has about as many stretches.
constexpr size_t kMostHelpers = 512;

/// One file of the run, and what became of it.
struct Entry {
  fs::path path;
  FileStamp stamp;
  std::optional<KnownFile> known;  ///< What lay at its path.
  std::string fingerprint;         ///< These two are empty if that is this very file.
  std::string samples;
  int64_t picture = 0;  ///< 0 until its content has told.
  bool wants_key = false;
  std::optional<StoredScan> scan;
  std::optional<Error> failure;
};

/// What reading one file gave.
struct Reading {
  Entry* entry;
  std::string key;
  std::optional<FileRecord> file;  ///< Empty if its picture has a scan, or gets one from an earlier reading.
  bool has_changed = false;        ///< Meanwhile. No file will ever be that picture.
  std::optional<Error> failure;
};

/// Files that are, or seem to be, copies of one picture.
struct Job {
  std::vector<Entry*> copies;
  std::vector<Reading> readings;
};

class Indexer {
 public:
  Indexer(ScanIndex& index, const FaceModels& models, const PeopleAtStart& people, const IndexingOptions& options)
      : index_(index), models_(models), people_(people), options_(options) {}

  IndexedFiles run(std::span<const fs::path> files) {
    std::vector<Entry> entries(files.size());
    std::ranges::transform(files, entries.begin(), [](const fs::path& file) { return Entry{file}; });
    for (size_t first = 0; first < entries.size(); first += kFilesABatch)
      look_up(std::span(entries).subspan(first, std::min(kFilesABatch, entries.size() - first)));

    std::vector<Job> jobs = plan(entries);
    if (!jobs.empty()) read_all(jobs);
    IndexedFiles result{.decoded = decoded_};
    std::set<int64_t> at_new_paths;
    for (Entry& entry : entries) {
      if (entry.scan && !entry.fingerprint.empty()) at_new_paths.insert(entry.picture);
      if (entry.scan) {
        result.files.push_back({std::move(entry.path), std::move(entry.stamp.text), std::move(*entry.scan)});
      } else {
        result.failures.push_back(entry.failure.value());
      }
    }
    if (index_.is_writable()) note_moves(index_, at_new_paths);
    return result;
  }

 private:
  /// Runs work on a media file alone, so that any Error is that file's.
  template <class Work>
  void about(Entry& entry, Work work) const {
    if (options_.progress) options_.progress(0);
    try {
      if (!entry.failure) work();
    } catch (const Error& error) {
      entry.failure = error;
    }
  }

  /// A damaged file is read again once it has been touched, since its disk may have been at fault.
  std::optional<StoredScan> usable_scan(int64_t picture, const Entry& entry) const {
    for (StoredScan& scan : index_.scans_of(picture)) {
      const bool is_touched = entry.known && entry.known->stamp != entry.stamp.text;
      const bool is_due = scan.scanner == kLiftedScanner || (options_.refresh && scan.scanner != scanner_) ||
                          (is_touched && !scan.summary.damage.empty());
      if (scan.settings == settings_ && !is_due) return std::move(scan);
    }
    return std::nullopt;
  }

  void look_up(std::span<Entry> entries) {
    for (Entry& entry : entries) about(entry, [&] { entry.stamp = stamp_of(entry.path); });
    Pictures pictures = index_.pictures();
    std::vector<Entry*> found_elsewhere;
    {
      const sqlite::Transaction snapshot = index_.snapshot();
      for (Entry& entry : entries) {
        entry.known = pictures.at(entry.path);
        if (entry.known && entry.known->is_there && entry.known->stamp == entry.stamp.text && !entry.failure)
          entry.picture = entry.known->picture;
      }
    }
    for (Entry& entry : entries) {
      std::optional<FileSamples> samples;
      if (entry.picture == 0) about(entry, [&] { samples.emplace(entry.path, entry.stamp.size); });
      if (samples && recognise(entry, *samples)) found_elsewhere.push_back(&entry);
    }
    {
      const sqlite::Transaction snapshot = index_.snapshot();
      for (Entry& entry : entries) {
        if (entry.picture == 0) continue;
        entry.scan = usable_scan(entry.picture, entry);
        // Decisions must find their picture again after it is tagged.
        entry.wants_key = index_.is_writable() && pictures.is_keyless(entry.picture) &&
                          (!entry.scan || index_.decisions().has_any(entry.picture));
      }
    }
    if (found_elsewhere.empty() || !index_.is_writable()) return;
    index_.write([&] {
      for (const Entry* entry : found_elsewhere) put(*entry);
    });
  }

  /// Finds the picture of a file that was moved, or that is a copy of one whose content is not known.
  bool recognise(Entry& entry, const FileSamples& samples) {
    entry.fingerprint = samples.fingerprint(entry.stamp.text);
    entry.samples = samples.content();
    Pictures pictures = index_.pictures();
    const sqlite::Transaction snapshot = index_.snapshot();
    entry.picture = pictures.with_key(Key::fingerprint, entry.fingerprint).value_or(0);
    if (entry.picture != 0) return true;
    std::optional<int64_t> alike = pictures.with_key(Key::samples, entry.samples);
    for (const std::string& stamp : pictures.stamps_of_size(entry.stamp.size)) {
      if (!alike) alike = pictures.with_key(Key::fingerprint, samples.fingerprint(stamp));
    }
    if (alike && pictures.is_keyless(*alike)) entry.picture = *alike;
    entry.wants_key = alike || entry.known;
    return entry.picture != 0;
  }

  void put(const Entry& entry) {
    Pictures pictures = index_.pictures();
    if (!entry.fingerprint.empty()) {
      pictures.add_key(entry.picture, Key::fingerprint, entry.fingerprint);
      pictures.add_key(entry.picture, Key::samples, entry.samples);
    }
    pictures.put({entry.path, entry.stamp.text, entry.picture});
    if (entry.scan && overwritten_by(entry) != 0)
      inherit_decisions(index_, models_.pack(), overwritten_by(entry), *entry.scan);
  }

  static int64_t overwritten_by(const Entry& entry) {
    return entry.known && entry.known->picture != entry.picture ? entry.known->picture : 0;
  }

  /// The largest first, so that no core is left alone with a long video at the end.
  static std::vector<Job> plan(std::span<Entry> entries) {
    std::vector<Job> jobs;
    std::unordered_map<std::string, size_t> job_of;
    for (Entry& entry : entries) {
      if ((entry.scan && !entry.wants_key) || entry.failure) continue;
      const auto [found, is_new] =
          job_of.try_emplace(entry.picture != 0 ? std::to_string(entry.picture) : entry.samples, jobs.size());
      if (is_new) jobs.emplace_back();
      jobs[found->second].copies.push_back(&entry);
    }
    std::ranges::sort(jobs, {},
                      [](const Job& job) { return std::pair(-job.copies.front()->stamp.size, job.copies.front()); });
    return jobs;
  }

  void read_all(std::span<Job> jobs) {
    index_.write([] {});  // An index that cannot be written says so before the work.
    std::vector<double> bytes(jobs.size());
    std::ranges::transform(jobs, bytes.begin(), [](const Job& job) { return job.copies.front()->stamp.size; });
    std::vector<Reading> unstored;
    Clock::time_point stored_at = Clock::now();
    const auto store_all = [&] {
      if (unstored.empty()) return;
      const std::lock_guard turn(index_turn_);
      index_.write([&] {
        for (Reading& reading : unstored) store(reading);
        index_.checkpoints().drop_old_stretches();
      });
      unstored.clear();
      stored_at = Clock::now();
    };
    SharedParts cores(jobs.size());
    const FileReader reader(
        {index_, index_turn_, models_, options_.record, options_.remote, cores, people_.last_erasure});
    // After the last file, each spare worker gets an item in which it helps with the videos that are under way.
    bytes.resize(jobs.size() + std::min(worker_count(options_.threads) - 1, kMostHelpers));
    const auto work = [&](size_t i, const ProgressSink& progress) {
      if (i >= jobs.size()) return cores.help(progress);
      read(reader, jobs[i], progress);
      cores.item_ended();
    };
    run_on_workers({.items = bytes.size(),
                    .threads = options_.threads,
                    .work = work,
                    .finished =
                        [&](size_t i) {
                          if (i < jobs.size()) std::ranges::move(jobs[i].readings, std::back_inserter(unstored));
                        },
                    .progress =
                        [&](double share) {
                          if (Clock::now() > stored_at + kStoreInterval) store_all();
                          if (options_.progress) options_.progress(share);
                        },
                    .weights = bytes});
    store_all();
  }

  /// A new photo that is no JPEG gets its key from its scan, which spares decoding it twice. A video needs none if the
  /// index does not last.
  bool needs_key_first(const Entry& entry, const Job& job) const {
    if (entry.wants_key || entry.picture != 0) return entry.wants_key;
    if (job.copies.size() > 1) return true;
    if (media_kind(entry.path) == MediaKind::photo) return photo_format_of(entry.path) == PhotoFormat::jpeg;
    return !index_.is_temporary();
  }

  /// Empty if the file is bad, which scanning it will tell.
  static std::string key_of(const fs::path& file, const ProgressSink& progress) try {
    return picture_key(file, progress);
  } catch (const Error& error) {
    if (error.code() == Errc::cancelled) throw;
    return "";
  }

  /// A copy speaks for the others only if it is still the same after it was read.
  void read(const FileReader& reader, Job& job, const ProgressSink& progress) {
    std::set<std::string> scanned;  // Pictures by their keys, or the job's one picture as an empty text.
    for (Entry* entry : job.copies) {
      Reading& reading = job.readings.emplace_back(Reading{entry});
      try {
        if (needs_key_first(*entry, job)) reading.key = key_of(entry->path, progress);
        std::unique_lock turn(index_turn_);
        const int64_t picture = index_.pictures().with_key(Key::content, reading.key).value_or(entry->picture);
        const std::string identity = entry->picture != 0   ? ""
                                     : reading.key.empty() ? entry->path.native()
                                                           : reading.key;
        const bool has_scan = entry->scan || scanned.contains(identity) || usable_scan(picture, *entry);
        turn.unlock();
        if (!has_scan) reading.file = reader.read(entry->path, picture, progress);
        const bool has_changed = state_of(entry->path, entry->stamp.text) != FileState::unchanged;
        if (has_changed && has_scan) reading.file = reader.read(entry->path, 0, progress);
        reading.has_changed = has_changed;
        if (!has_changed) scanned.insert(identity);
      } catch (const Error& error) {
        const bool is_the_indexes = !error.file().empty() && error.file() == index_.file();
        if (error.code() == Errc::cancelled || error.code() == Errc::wrong_model || is_the_indexes) throw;
        reading.failure = Error(error.code(), entry->path, error.file() == entry->path ? error.cause() : error.what());
      }
    }
  }

  /// Gives the entry its picture, which may be new.
  void settle(Entry& entry, const std::string& key) {
    Pictures pictures = index_.pictures();
    if (const auto known = pictures.at(entry.path); entry.picture != 0 && known)
      entry.picture = known->picture;  // Merged?
    const std::optional<int64_t> same = pictures.with_key(Key::content, key);
    if (same && entry.picture != 0 && *same != entry.picture) {
      if (overwritten_by(entry) == 0) entry.known.reset();
      index_.merge_pictures(entry.picture, *same);
    }
    entry.picture = same ? *same : entry.picture != 0 ? entry.picture : pictures.add(false);
    if (!key.empty()) pictures.add_key(entry.picture, Key::content, key);
  }

  void store(Reading& reading) {
    Entry& entry = *reading.entry;
    decoded_ += reading.file || reading.failure ? 1 : 0;
    if (reading.failure) {
      entry.failure = reading.failure;
      entry.scan.reset();
      if (entry.known && entry.picture == 0) index_.pictures().put({entry.path, "", entry.known->picture, false});
      return;
    }
    if (reading.has_changed) {
      entry.picture = index_.pictures().add(true);
      entry.stamp.text = entry.fingerprint = "";
    } else {
      settle(entry, reading.file && reading.key.empty() ? reading.file->record.key : reading.key);
    }
    // Another program may have been quicker.
    if (reading.file && !usable_scan(entry.picture, entry)) {
      entry.scan.reset();
      put(entry);
      entry.scan = add_scan(entry, *reading.file);
    } else {
      const std::vector<StoredScan> scans = index_.scans_of(entry.picture);
      const auto scan = std::ranges::find(scans, settings_, &StoredScan::settings);
      entry.scan = scan != scans.end() ? std::optional(*scan) : std::nullopt;
      if (!entry.scan)
        entry.failure = Error(Errc::not_found, entry.path, "its scan was removed meanwhile; scan it again");
      put(entry);
    }
    if (!reading.file) return;
    if (!reading.file->may_grow && !reading.has_changed) {
      index_.checkpoints().drop(entry.path, settings_);
    } else if (reading.file->opening.packets > 0) {
      index_.checkpoints().save_recording(entry.path, {settings_, entry.picture, reading.file->opening});
    }
  }

  /// Looked up only now, since another program may have scanned the recording meanwhile.
  Forerunners forerunners_of(const Entry& entry, const FileRecord& file) const {
    Forerunners found{.overwritten = overwritten_by(entry)};
    for (const EarlierRecording& earlier : index_.checkpoints().recordings(entry.path)) {
      if (file.record.summary.is_photo || earlier.picture == entry.picture ||
          std::ranges::count(file.unrelated, earlier) > 0)
        continue;
      found.outgrown.push_back(earlier.picture);
      if (earlier.picture == found.overwritten) found.overwritten = 0;
      if (earlier.settings == settings_ && index_.pictures().files_of(earlier.picture).empty())
        found.replaced = earlier.picture;
    }
    return found;
  }

  StoredScan add_scan(const Entry& entry, FileRecord& file) {
    const Forerunners forerunners = forerunners_of(entry, file);
    StoredScan scan{0, entry.picture, settings_, scanner_, file.record.summary};
    inherit(index_, models_.pack(), people_, scan, forerunners, file.record);
    scan.id = index_.add_scan(scan, file.record,
                              faces_drawn_before(stills_, {entry.path, "", scan}, index_.decisions().in(scan.picture)));
    for (const StoredScan& stale : index_.scans_of(forerunners.replaced)) {
      if (stale.settings == settings_) index_.remove_scan(stale.id);
    }
    if (index_.scans_of(forerunners.replaced).empty()) index_.pictures().remove(forerunners.replaced);
    return scan;
  }

  ScanIndex& index_;
  std::mutex index_turn_;
  const FaceModels& models_;
  Stills stills_{models_};
  const PeopleAtStart& people_;
  const IndexingOptions& options_;
  size_t decoded_ = 0;
  const std::string settings_ = text_of(options_.record.settings);
  const std::string scanner_ = scanner_of(models_);
};

}  // namespace

IndexedFiles index_files(ScanIndex& index, const FaceModels& models, const PeopleAtStart& people,
                         std::span<const fs::path> files, const IndexingOptions& options) {
  options.record.settings.check();
  return Indexer(index, models, people, options).run(files);
}

}  // namespace l1face
