#include "engine/jobs/scan/scan_archive.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "engine/core/files.h"

namespace l1face {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// One content, which may lie under several paths.
struct Job {
  fs::path path;
  std::string fingerprint;
  double bytes = 0;
  std::atomic<double> share_done = 0;
  ScanRecord record;
  std::exception_ptr error;
  int64_t scan = 0;
  std::string cause;  ///< Of its failure, without the path.
};

class Workers {
 public:
  using Work = std::function<ScanRecord(const fs::path&, const std::function<void(double)>&)>;

  Workers(std::span<Job* const> jobs, int threads, Work work) : jobs_(jobs), work_(std::move(work)) {
    threads_.resize(std::min<size_t>(std::max(threads, 1), jobs.size()));
    for (std::jthread& thread : threads_) thread = std::jthread([this](const std::stop_token& stop) { serve(stop); });
  }

  ~Workers() {
    for (std::jthread& thread : threads_) thread.request_stop();
  }

  /// The jobs that have ended since the last call. It waits a moment, unless they are the last.
  std::vector<Job*> collect() {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, 100ms, [&] { return ended_count_ == jobs_.size(); });
    return std::exchange(ended_, {});
  }

 private:
  void serve(const std::stop_token& stop) {
    for (size_t i = next_++; i < jobs_.size() && !stop.stop_requested(); i = next_++) {
      Job& job = *jobs_[i];
      try {
        job.record = work_(job.path, [&](double share) {
          if (stop.stop_requested()) throw Error(Errc::cancelled, "the scan was stopped");
          job.share_done = share;
        });
      } catch (const Error& error) {
        job.cause = cause_in(error.what(), job.path);
      } catch (...) {
        job.error = std::current_exception();
      }
      job.share_done = 1;
      const std::lock_guard lock(mutex_);
      ended_.push_back(&job);
      ++ended_count_;
      changed_.notify_one();
    }
  }

  std::span<Job* const> jobs_;
  Work work_;
  std::atomic<size_t> next_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Job*> ended_;
  size_t ended_count_ = 0;
  std::vector<std::jthread> threads_;  // Last, so that they end before what they use.
};

void run_jobs(std::span<Job* const> jobs, Workers& workers, const std::string& settings, ScanIndex& index,
              const std::function<void(double)>& progress) {
  std::vector<Job*> unsaved;
  auto saved_at = std::chrono::steady_clock::now();
  const auto save = [&] {
    sqlite::Transaction change = index.change();
    for (Job* job : std::exchange(unsaved, {}))
      job->scan = index.add_scan(job->fingerprint, settings, std::exchange(job->record, {}));
    change.commit();
    saved_at = std::chrono::steady_clock::now();
  };
  for (size_t ended = 0; ended < jobs.size();) {
    for (Job* job : workers.collect()) {
      ++ended;
      if (job->error) std::rethrow_exception(job->error);
      if (job->cause.empty()) unsaved.push_back(job);
    }
    if (!unsaved.empty() && (ended == jobs.size() || std::chrono::steady_clock::now() > saved_at + 1s)) save();
    double done = 0;
    double total = 0;
    for (const Job* job : jobs) {
      done += job->bytes * job->share_done;
      total += job->bytes;
    }
    if (progress) progress(done / total);
  }
}

}  // namespace

ArchiveScan scan_archive(std::span<const fs::path> files, const FaceModels& models,
                         const std::shared_ptr<const Roster>& roster, const RecordOptions& options, int threads,
                         ScanIndex& index, const std::function<void(double)>& progress) {
  const std::string settings = options.settings();
  std::deque<Job> jobs;
  std::map<std::string, Job*> by_content;
  std::vector<const Job*> job_of_file;
  std::vector<Job*> waiting;
  const auto look_up = [&](const fs::path& file) {
    std::string fingerprint;
    try {
      fingerprint = index.fingerprint(file);
    } catch (const Error& error) {
      if (!std::string_view(error.what()).starts_with(file.string() + ": ")) throw;  // The index's own trouble.
      job_of_file.push_back(&jobs.emplace_back());
      jobs.back().cause = cause_in(error.what(), file);
      return;
    }
    Job*& job = by_content[fingerprint];
    if (job == nullptr) {
      job = &jobs.emplace_back(file, fingerprint);
      job->scan = index.find_scan(fingerprint, settings).value_or(0);
      if (job->scan == 0) waiting.push_back(job);
    }
    job_of_file.push_back(job);
  };
  // In batches, so that others get their turn at the index, and a run that is killed keeps most of this.
  constexpr size_t kFilesAChange = 1024;
  for (size_t first = 0; first < files.size(); first += kFilesAChange) {
    sqlite::Transaction change = index.change();
    for (const fs::path& file : files.subspan(first, std::min(kFilesAChange, files.size() - first))) {
      if (progress) progress(0);
      look_up(file);
    }
    change.commit();
  }

  // The largest first, so that no core is left alone with a long video at the end.
  for (Job* job : waiting) {
    std::error_code gone;
    const uintmax_t size = fs::file_size(job->path, gone);
    job->bytes = gone ? 1 : static_cast<double>(size + 1);
  }
  std::ranges::sort(waiting, std::greater{}, &Job::bytes);
  Workers workers(waiting, threads, [&](const fs::path& file, const std::function<void(double)>& share) {
    return record_file(file, models, roster, options, share).record;
  });
  run_jobs(waiting, workers, settings, index, progress);

  ArchiveScan result{.decoded = waiting.size()};
  for (size_t i = 0; i < files.size(); ++i) {
    if (job_of_file[i]->scan != 0) {
      result.files.push_back({files[i], job_of_file[i]->scan});
    } else {
      result.failures.push_back(files[i].string() + ": " + job_of_file[i]->cause);
    }
  }
  return result;
}

}  // namespace l1face
