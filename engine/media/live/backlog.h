// The packets that have arrived and wait for the decoder. It stays short by dropping what a key frame makes needless,
// so that delay cannot build up. It has no lock of its own.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <optional>
#include <utility>

namespace l1face {

template <class Packet>
class Backlog {
 public:
  using Clock = std::chrono::steady_clock;

  enum class Role {
    whole,      ///< Of a codec such as MJPEG, whose frames all stand alone.
    key,        ///< Decoding can start here.
    dependent,  ///< Needs every packet since the last key frame.
  };
  struct Entry {
    Packet packet;
    Clock::time_point arrived;
    bool after_gap = false;  ///< The decoder must forget what it has seen.
  };

  /// A key frame replaces a backlog that is this old.
  static constexpr std::chrono::milliseconds kJumpAge{250};
  /// A backlog that is this old or long is given up, and so is all that comes before the next key frame.
  static constexpr std::chrono::milliseconds kMaxAge{2000};
  static constexpr size_t kMaxPackets = 1000;

  void push(Packet packet, Role role, Clock::time_point now) {
    const Clock::duration age = entries_.empty() ? Clock::duration() : now - entries_.front().arrived;
    if (role == Role::whole) {
      drop_all();
    } else if (age > (role == Role::key ? kJumpAge : kMaxAge) || entries_.size() == kMaxPackets) {
      drop_all();
      in_gap_ = true;
    }
    if (in_gap_ && role == Role::dependent) {
      ++dropped_;
    } else {
      entries_.push_back({std::move(packet), now, std::exchange(in_gap_, false)});
    }
  }

  std::optional<Entry> pop() {
    if (entries_.empty()) return std::nullopt;
    std::optional<Entry> entry = std::move(entries_.front());
    entries_.pop_front();
    return entry;
  }

  bool empty() const { return entries_.empty(); }
  /// The number of packets dropped since the last call.
  int64_t take_dropped() { return std::exchange(dropped_, 0); }

 private:
  void drop_all() {
    dropped_ += std::ssize(entries_);
    entries_.clear();
  }

  std::deque<Entry> entries_;
  bool in_gap_ = false;
  int64_t dropped_ = 0;
};

}  // namespace l1face
