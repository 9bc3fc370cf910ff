#include "engine/core/forks.h"

#include <atomic>
#include <thread>

#include "engine/core/platform.h"

namespace l1face {
namespace {

/// Threads do their brief work inside it. A fork closes it, and waits until they have left.
struct Gate {
  Gate();

  void enter() {
    for (++inside; is_closed; ++inside) {
      --inside;
      const std::lock_guard wait(forking);
    }
  }

  std::atomic<int> inside = 0;
  std::atomic<bool> is_closed = false;
  std::mutex forking;
  BriefMutex repairs_mutex;
  std::list<std::function<void()>> repairs;
};

/// It is never destroyed, since threads may outlive the statics.
Gate& gate() {
  static Gate& only = *new Gate;
  return only;
}

thread_local int gate_depth = 0;

void enter_gate() {
  if (gate_depth++ == 0) gate().enter();
}

void leave_gate() {
  if (--gate_depth == 0) --gate().inside;
}

void close_gate() {
  gate().forking.lock();
  gate().is_closed = true;
  while (gate().inside > 0) std::this_thread::sleep_for(std::chrono::microseconds(50));
}

void open_gate() {
  gate().is_closed = false;
  gate().forking.unlock();
}

void start_child() {
  gate().inside = 0;  // A thread may have been turning back.
  open_gate();
  for (const auto& repair : gate().repairs) repair();
}

Gate::Gate() { platform::around_forks(close_gate, open_gate, start_child); }

}  // namespace

NoFork::NoFork() { enter_gate(); }
NoFork::~NoFork() { leave_gate(); }

void NoFork::lift_for(const std::function<void()>& wait) {
  const int depth = gate_depth;
  while (gate_depth > 0) leave_gate();
  wait();
  while (gate_depth < depth) enter_gate();
}

void BriefMutex::lock() {
  enter_gate();
  mutex_.lock();
}

void BriefMutex::unlock() {
  mutex_.unlock();
  leave_gate();
}

AfterFork::AfterFork(std::function<void()> repair) {
  const std::lock_guard lock(gate().repairs_mutex);
  entry_ = gate().repairs.insert(gate().repairs.end(), std::move(repair));
}

AfterFork::~AfterFork() {
  const std::lock_guard lock(gate().repairs_mutex);
  gate().repairs.erase(entry_);
}

}  // namespace l1face
