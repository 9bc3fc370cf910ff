// How a live source is doing, in words for its user.
//
//   if (!status.message.empty()) show(status.message, status.advice);
//
// Threads: these are plain values.
#pragma once

#include <array>
#include <string>

namespace l1face {

enum class SourceState {
  connecting,  ///< No frame has come yet.
  running,
  stalled,   ///< Still connected, but silent.
  retrying,  ///< Lost, or never reached. It is tried again after ever longer waits.
  ended,     ///< A file was played to its end.
};
inline constexpr std::array kSourceStateNames{"connecting", "running", "stalled", "retrying", "ended"};

struct SourceStatus {
  SourceState state = SourceState::connecting;
  std::string message;  ///< What is wrong, without the title. Empty if nothing is.
  std::string advice;   ///< What to do about it. May be empty.

  /// Both in one line, with what happens next.
  std::string line() const {
    return message + (state == SourceState::retrying ? ", retrying" : "") + (advice.empty() ? "" : "; " + advice);
  }
  bool operator==(const SourceStatus&) const = default;
};

}  // namespace l1face
