#include "engine/archive/indexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "engine/archive/file_identity.h"
#include "engine/archive/file_reader.h"
#include "engine/core/workers.h"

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
  std::string fingerprint;
  std::optional<StoredScan> scan;
  std::optional<Error> failure;
};

/// What reading one file gave. It counts for each of `entries`.
struct Reading {
  std::vector<Entry*> entries;
  FileRecord file;
  std::optional<Error> failure;
  /// If the file changed meanwhile: what it is now, under a fingerprint that no file will ever have.
  std::optional<NewFile> unsettled;
};

/// One content, which may lie under several paths.
struct Job {
  std::vector<Entry*> copies;
  std::vector<Reading> readings;
};

NewFile unsettled_file(const fs::path& file) {
  std::random_device random;
  NewFile now{{file, "", fmt::format("unsettled {:08x}{:08x}", random(), random())}};
  now.size = stamp_of(file).size;
  now.content = FileSamples(file, now.size).content();
  return now;
}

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
    IndexedFiles result{.decoded = jobs.size()};
    for (Entry& entry : entries) {
      if (entry.scan) {
        result.files.push_back({std::move(entry.path), std::move(*entry.scan)});
      } else {
        result.failures.push_back(entry.failure.value());
      }
    }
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

  std::optional<StoredScan> usable_scan(const std::string& fingerprint) const {
    for (StoredScan& scan : index_.scans_of(fingerprint)) {
      if (scan.settings == settings_ && (!options_.refresh || scan.scanner == scanner_)) return std::move(scan);
    }
    return std::nullopt;
  }

  void look_up(std::span<Entry> entries) {
    for (Entry& entry : entries) about(entry, [&] { entry.stamp = stamp_of(entry.path); });
    std::vector<std::pair<Entry*, std::vector<KnownFile>>>
        unknown;  // Each with the files that it might be the same as.
    {
      const sqlite::Transaction snapshot = index_.snapshot();
      for (Entry& entry : entries) {
        if (entry.failure) continue;
        const std::optional<KnownFile> known = index_.known_file(entry.path);
        if (known && known->stamp == entry.stamp.text) {
          entry.fingerprint = known->fingerprint;
          continue;
        }
        std::vector<KnownFile>& alike = unknown.emplace_back(&entry, index_.unknown_contents(entry.stamp.size)).second;
        if (known) alike.push_back(*known);
      }
    }
    std::vector<NewFile> new_files;
    for (const auto& entry_and_alike : unknown) {
      Entry& entry = *entry_and_alike.first;
      about(entry, [&] { new_files.push_back(identify(entry, entry_and_alike.second)); });
    }
    if (!new_files.empty() && index_.is_writable()) {
      index_.write([&] {
        for (const NewFile& file : new_files) index_.add_file(file);
      });
    }
    const sqlite::Transaction snapshot = index_.snapshot();
    for (Entry& entry : entries) {
      if (!entry.failure) entry.scan = usable_scan(entry.fingerprint);
    }
  }

  static NewFile identify(Entry& entry, std::span<const KnownFile> alike) {
    const FileSamples samples(entry.path, entry.stamp.size);
    entry.fingerprint = samples.fingerprint(entry.stamp.text);
    NewFile file{{entry.path, entry.stamp.text, entry.fingerprint}, entry.stamp.size, samples.content()};
    for (const KnownFile& other : alike) {
      if (samples.fingerprint(other.stamp) == other.fingerprint) file.same_content.push_back(other.fingerprint);
    }
    return file;
  }

  /// The largest first, so that no core is left alone with a long video at the end.
  static std::vector<Job> plan(std::span<Entry> entries) {
    std::vector<Job> jobs;
    std::unordered_map<std::string, size_t> job_of;
    for (Entry& entry : entries) {
      if (entry.scan || entry.failure) continue;
      const auto [found, is_new] = job_of.try_emplace(entry.fingerprint, jobs.size());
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
        {index_, index_turn_, models_, options_.record, options_.remote, cores, people_.forgettings});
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

  /// A copy speaks for the others only if it is still the same after it was read.
  void read(const FileReader& reader, Job& job, const ProgressSink& progress) const {
    for (auto copy = job.copies.begin(); copy != job.copies.end(); ++copy) {
      const Entry& entry = **copy;
      Reading& reading = job.readings.emplace_back(Reading{{*copy}});
      try {
        reading.file = reader.read(entry.path, entry.fingerprint, progress);
        if (state_of(entry.path, entry.stamp.text) != FileState::unchanged)
          reading.unsettled = unsettled_file(entry.path);
      } catch (const Error& error) {
        const bool is_the_indexes = !error.file().empty() && error.file() == index_.file();
        if (error.code() == Errc::cancelled || error.code() == Errc::wrong_model || is_the_indexes) throw;
        reading.failure = Error(error.code(), entry.path, error.file() == entry.path ? error.cause() : error.what());
      }
      if (reading.failure || reading.unsettled) continue;
      reading.entries.assign(copy, job.copies.end());
      return;
    }
  }

  void store(Reading& reading) {
    if (reading.failure) {
      reading.entries.front()->failure = reading.failure;
      return;
    }
    if (reading.unsettled) index_.add_file(*reading.unsettled);
    const std::string& fingerprint =
        reading.unsettled ? reading.unsettled->fingerprint : reading.entries.front()->fingerprint;
    std::optional<StoredScan> scan = usable_scan(fingerprint);  // Another program may have been quicker.
    const fs::path& path = reading.entries.front()->path;
    if (!scan) scan = add_scan(fingerprint, outgrown_by(path, fingerprint, reading.file), reading.file.record);
    for (Entry* entry : reading.entries) entry->scan = scan;

    if (!reading.file.may_grow && !reading.unsettled) {
      index_.checkpoints().drop(path, settings_);
    } else if (reading.file.opening.packets > 0) {
      index_.checkpoints().save_recording(path, {settings_, fingerprint, reading.file.opening});
    }
  }

  /// Looked up only now, since another program may have scanned the recording meanwhile.
  Outgrown outgrown_by(const fs::path& path, const std::string& fingerprint, const FileRecord& file) const {
    Outgrown outgrown;
    for (const EarlierRecording& earlier : index_.checkpoints().recordings(path)) {
      if (file.record.summary.is_photo || earlier.fingerprint == fingerprint ||
          std::ranges::count(file.unrelated, earlier) > 0)
        continue;
      outgrown.states.push_back(earlier.fingerprint);
      if (earlier.settings == settings_ && !index_.has_file_with(earlier.fingerprint))
        outgrown.replaced = earlier.fingerprint;
    }
    return outgrown;
  }

  StoredScan add_scan(const std::string& fingerprint, const Outgrown& outgrown, ScanRecord& record) {
    StoredScan scan{0, fingerprint, settings_, scanner_, record.summary};
    inherit(index_, models_.pack(), people_, scan, outgrown, record);
    scan.id = index_.add_scan(scan, record);
    if (outgrown.replaced.empty()) return scan;
    for (const StoredScan& stale : index_.scans_of(outgrown.replaced)) {
      if (stale.settings == settings_) index_.remove_scan(stale.id);
    }
    return scan;
  }

  ScanIndex& index_;
  std::mutex index_turn_;
  const FaceModels& models_;
  const PeopleAtStart& people_;
  const IndexingOptions& options_;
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
