// The worker pool: every job that spreads files or faces over cores runs on it.
#pragma once

#include <l1face/error.h>

#include <cstddef>
#include <functional>
#include <span>

namespace l1face {

struct ParallelJob {
  size_t items = 0;  ///< They are started in order.
  int threads = 0;   ///< The most to use. 0: one a core.
  /// Runs on a worker. Long work reports its share to `progress`, which throws once the job is being stopped.
  std::function<void(size_t item, const ProgressSink& progress)> work;
  /// Runs on the calling thread, soon after an item's work. May be empty.
  std::function<void(size_t item)> finished;
  bool in_order = false;            ///< Whether `finished` waits for all earlier items.
  ProgressSink progress;            ///< Runs on the calling thread, about twenty times a second. May be empty.
  std::span<const double> weights;  ///< Each item's part in the progress. Empty: all alike.
};

/// The workers that a job with this setting gets at most. Throws if it is negative.
size_t worker_count(int threads);

/// Returns when every item is finished. If any of the job's functions throws, the workers stop, and so does this.
void run_on_workers(const ParallelJob& job);

}  // namespace l1face
