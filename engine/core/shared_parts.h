// Lets the workers of a job that have run out of items take parts of those that others are still at.
#pragma once

#include <l1face/error.h>

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <span>

namespace l1face {

class SharedParts {
 public:
  using Work = std::function<void(size_t part, const ProgressSink& progress)>;

  /// Each of the `items` must end with a call of item_ended().
  explicit SharedParts(size_t items) : items_left_(items) {}

  /// Starts a part for each weight, in order, here or on a helper. Returns when all have ended. If one throws, the
  /// others are stopped, and so does this.
  void run(std::span<const double> weights, const Work& work, const ProgressSink& progress);
  void item_ended();
  /// Takes parts until every item has ended. `progress` is called only so that it can stop this.
  void help(const ProgressSink& progress);

 private:
  struct Item;

  /// Returns false if no part is waiting. The lock is released meanwhile.
  bool run_next(Item& item, std::unique_lock<std::mutex>& lock, const std::function<void()>& report);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Item*> items_;
  size_t items_left_;
};

}  // namespace l1face
