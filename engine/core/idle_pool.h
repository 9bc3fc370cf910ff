// Objects that are costly to make and serve one thread at a time, kept for whichever thread comes next.
#pragma once

#include <list>

#include "engine/core/forks.h"

namespace l1face {

template <class T>
class IdlePool {
 public:
  /// Returns what `work` does with an object that nobody else has. If none is idle, one is made from `arguments`.
  /// One whose work throws is not kept.
  template <class Work, class... Arguments>
  auto with(Work work, const Arguments&... arguments) {
    std::list<T> held;
    {
      const std::lock_guard lock(mutex_);
      if (!idle_.empty()) held.splice(held.begin(), idle_, idle_.begin());
    }
    if (held.empty()) held.emplace_back(arguments...);
    auto result = work(held.front());
    const std::lock_guard lock(mutex_);
    idle_.splice(idle_.begin(), held);
    return result;
  }

 private:
  BriefMutex mutex_;
  std::list<T> idle_;
};

}  // namespace l1face
