#include "samples/cli/interrupt.h"

#include <l1face/error.h>

#include <atomic>
#include <csignal>

namespace l1face::cli {
namespace {

std::atomic<int> caught_signal = 0;

}  // namespace

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;  // As under nohup.
    action.sa_handler = [](int caught) { caught_signal = caught; };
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
