#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <shared_mutex>

#include "engine/core/forks.h"

namespace l1face::match {

/// A shared mutex whose writer makes new readers wait. With glibc's, overlapping searches would starve an add for ever.
/// A fork waits for the writer, but not for readers, whom its child forgets.
class FairMutex {
 public:
  void lock() {
    gate_.lock();
    writing_ = true;
    mutex_.lock();
  }

  void unlock() {
    mutex_.unlock();
    writing_ = false;
    gate_.unlock();
  }

  void lock_shared() {
    if (!writing_) return mutex_.lock_shared();
    const std::lock_guard turn(gate_);
    mutex_.lock_shared();
  }

  void unlock_shared() { mutex_.unlock_shared(); }

 private:
  std::shared_mutex mutex_;
  BriefMutex gate_;
  std::atomic<bool> writing_ = false;
  AfterFork in_child_{[this] { std::construct_at(&mutex_); }};
};

}  // namespace l1face::match
