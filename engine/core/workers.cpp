#include "engine/core/workers.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "engine/core/system.h"

namespace l1face {
namespace {

/// Trades the calling thread's wake-ups against how soon progress shows and Ctrl-C is felt.
constexpr std::chrono::milliseconds kReportInterval{50};

class WorkerPool {
 public:
  explicit WorkerPool(const ParallelJob& job) : job_(job), threads_(std::min(worker_count(job.threads), job.items)) {
    for (std::jthread& thread : threads_) thread = std::jthread([this](const std::stop_token& stop) { serve(stop); });
  }

  ~WorkerPool() {
    for (std::jthread& thread : threads_) thread.request_stop();
  }

  double weight_of(size_t item) const { return job_.weights.empty() ? 1 : job_.weights[item]; }
  double weight_done() const { return weight_done_; }

  /// The items that have ended since the last call. It waits a moment, unless they are the last.
  std::vector<size_t> collect() {
    std::unique_lock lock(mutex_);
    is_over_.wait_for(lock, kReportInterval, [&] { return ended_count_ == job_.items || failure_; });
    if (failure_) std::rethrow_exception(failure_);
    return std::exchange(ended_, {});
  }

 private:
  void serve(const std::stop_token& stop) {
    try {
      for (size_t item = next_++; item < job_.items && !stop.stop_requested(); item = next_++) {
        double counted = 0;
        const auto progress = [&](double share) {
          if (stop.stop_requested()) throw Error(Errc::cancelled, "the work was stopped");
          weight_done_ += weight_of(item) * (share - std::exchange(counted, share));
        };
        job_.work(item, progress);
        progress(1);
        const std::lock_guard lock(mutex_);
        ended_.push_back(item);
        if (++ended_count_ == job_.items) is_over_.notify_one();
      }
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      is_over_.notify_one();
    }
  }

  const ParallelJob& job_;
  std::atomic<size_t> next_ = 0;
  std::atomic<double> weight_done_ = 0;
  std::mutex mutex_;
  std::condition_variable is_over_;
  std::vector<size_t> ended_;
  size_t ended_count_ = 0;
  std::exception_ptr failure_;
  std::vector<std::jthread> threads_;  // Last, so that they end before what they use.
};

}  // namespace

size_t worker_count(int threads) {
  if (threads < 0) throw Error(Errc::invalid_argument, "the number of threads cannot be negative");
  return threads > 0 ? threads : usable_cores();
}

void run_on_workers(const ParallelJob& job) {
  WorkerPool pool(job);
  double total = 0;
  for (size_t item = 0; item < job.items; ++item) total += pool.weight_of(item);
  std::vector<bool> has_ended(job.items);
  size_t finished = 0;
  const auto finish = [&](size_t item) {
    if (job.finished) job.finished(item);
    ++finished;
  };
  while (finished < job.items) {
    for (const size_t item : pool.collect()) {
      has_ended[item] = true;
      if (!job.in_order) finish(item);
    }
    while (job.in_order && finished < job.items && has_ended[finished]) finish(finished);
    if (job.progress) job.progress(std::clamp(pool.weight_done() / total, 0.0, 1.0));
  }
}

}  // namespace l1face
