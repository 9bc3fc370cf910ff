#include "samples/cli/interrupt.h"

#include <l1face/error.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

namespace l1face::cli {
namespace {

std::atomic<int> caught_signal = 0;

/// Winding down may be stuck, as on a reader of our output that has stopped. It has this long after SIGTERM.
constexpr unsigned kSecondsToEnd = 5;

void take_signal(int number) {
  if (caught_signal.exchange(number) == SIGTERM || number != SIGTERM) return;
  std::signal(SIGALRM, [](int /*alarm*/) {
    std::signal(SIGTERM, SIG_DFL);
    std::raise(SIGTERM);
  });
  alarm(kSecondsToEnd);
}

}  // namespace

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;  // As under nohup.
    action.sa_handler = take_signal;
    action.sa_flags = number == SIGINT ? SA_RESETHAND : 0;
    sigaction(number, &action, nullptr);
  }
}

bool interrupted() { return caught_signal != 0; }

void throw_if_interrupted() {
  if (interrupted()) throw Error(Errc::cancelled, "interrupted");
}

void finish_interrupt() {
  if (!interrupted()) return;
  std::signal(caught_signal, SIG_DFL);
  std::raise(caught_signal);
}

}  // namespace l1face::cli
