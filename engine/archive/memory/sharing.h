// How a collection's threads share its state.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

namespace l1face {

/// The latest of a series of values that never change. Readers keep theirs for as long as they like.
template <class T>
class Latest {
 public:
  explicit Latest(T first = {}) : value_(std::make_shared<T>(std::move(first))) {}

  std::shared_ptr<const T> get() const {
    const std::lock_guard lock(mutex_);
    return value_;
  }

  void set(T value) {
    std::shared_ptr<const T> next = std::make_shared<T>(std::move(value));
    const std::lock_guard lock(mutex_);
    value_.swap(next);
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const T> value_;
};

/// A mutex that is given out in the order of asking, so that a loop which takes it again and again starves nobody.
class FairMutex {
 public:
  void lock() {
    std::unique_lock guard(mutex_);
    const uint64_t ticket = tickets_++;
    passed_.wait(guard, [&] { return served_ == ticket; });
  }

  void unlock() {
    const std::lock_guard guard(mutex_);
    ++served_;
    passed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable passed_;
  uint64_t tickets_ = 0;
  uint64_t served_ = 0;
};

}  // namespace l1face
