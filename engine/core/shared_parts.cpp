#include "engine/core/shared_parts.h"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <utility>

namespace l1face {
namespace {

/// How soon a worker that waits notices that the job is being stopped.
constexpr std::chrono::milliseconds kWaitStep{50};

}  // namespace

struct SharedParts::Item {
  bool has_waiting_part() const { return started < weights.size() && !has_failed; }
  void fail() {
    if (!has_failed.exchange(true)) failure = std::current_exception();
  }

  std::span<const double> weights;
  const Work& work;
  size_t started = 0;
  size_t running = 0;
  std::atomic<double> weight_done = 0;
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure;
};

bool SharedParts::run_next(Item& item, std::unique_lock<std::mutex>& lock, const std::function<void()>& report) {
  if (!item.has_waiting_part()) return false;
  const size_t part = item.started++;
  ++item.running;
  lock.unlock();
  try {
    double counted = 0;
    const auto progress = [&](double share) {
      if (item.has_failed) throw Error(Errc::cancelled, "the work was stopped");
      item.weight_done += item.weights[part] * (share - std::exchange(counted, share));
      report();
    };
    item.work(part, progress);
    progress(1);
  } catch (...) {
    item.fail();
  }
  lock.lock();
  --item.running;
  changed_.notify_all();
  return true;
}

void SharedParts::run(std::span<const double> weights, const Work& work, const ProgressSink& progress) {
  Item item{weights, work};
  const double total = std::max(std::reduce(weights.begin(), weights.end()), 1e-9);
  const auto report = [&] { progress(item.weight_done / total); };
  std::unique_lock lock(mutex_);
  items_.push_back(&item);
  changed_.notify_all();
  while (run_next(item, lock, report)) continue;
  while (!changed_.wait_for(lock, kWaitStep, [&] { return item.running == 0; })) {
    try {
      report();
    } catch (...) {
      item.fail();  // The helpers still use it.
    }
  }
  items_.remove(&item);
  if (item.failure) std::rethrow_exception(item.failure);
}

void SharedParts::item_ended() {
  const std::lock_guard lock(mutex_);
  if (--items_left_ == 0) changed_.notify_all();
}

void SharedParts::help(const ProgressSink& progress) {
  const auto report = [&] { progress(0); };
  std::unique_lock lock(mutex_);
  while (items_left_ > 0) {
    report();
    const auto found = std::ranges::find_if(items_, &Item::has_waiting_part);
    if (found == items_.end() || !run_next(**found, lock, report)) changed_.wait_for(lock, kWaitStep);
  }
}

}  // namespace l1face
