// A child of fork() has its parent's memory, but only the thread that forked. What another thread was changing stays
// half done there, and what it had locked stays locked. So a fork waits for brief work, and a child repairs the rest.
#pragma once

#include <functional>
#include <list>
#include <mutex>

namespace l1face {

/// No other thread forks while one exists. They may nest. Within one, call no function of the user's, and wait for
/// nothing that is held outside one.
class NoFork {
 public:
  NoFork();
  ~NoFork();
  NoFork(const NoFork&) = delete;
  NoFork& operator=(const NoFork&) = delete;

  /// Runs `wait` as if this thread had none.
  static void lift_for(const std::function<void()>& wait);
};

/// A mutex that is never locked in a child. Holding it counts as a NoFork.
class BriefMutex {
 public:
  void lock();
  void unlock();

 private:
  std::mutex mutex_;
};

/// While it exists, each child calls `repair` before fork() returns. Make it the last member of what it repairs.
class AfterFork {
 public:
  explicit AfterFork(std::function<void()> repair);
  ~AfterFork();
  AfterFork(const AfterFork&) = delete;
  AfterFork& operator=(const AfterFork&) = delete;

 private:
  std::list<std::function<void()>>::iterator entry_;
};

}  // namespace l1face
