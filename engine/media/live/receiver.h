// Keeps a source connected, on a thread of its own that moves only undecoded packets. Only engine/media includes this.
// Any thread may call any member.
#pragma once

#include <l1face/source_status.h>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "engine/media/live/backlog.h"
#include "engine/media/live/feed.h"

namespace l1face {

class Receiver {
 public:
  /// One connection's decoder. Only the taker of its packets uses it.
  struct Decoder {
    av::Owned<AVCodecContext> codec;
    AVRational pixel;
    Orientation orientation;
  };
  struct Packet {
    av::Owned<AVPacket> data;
    std::shared_ptr<Decoder> decoder;
  };
  using Packets = Backlog<Packet>;
  using Clock = Packets::Clock;

  explicit Receiver(SourceAddress address);
  ~Receiver();

  /// Optional, before start(): throws if a camera or a file cannot be opened. A stream is connected later.
  void open();
  /// Starts receiving. A file plays from now.
  void start();
  /// Disconnects, without waiting for that.
  void stop();
  /// Holds a file back. Other sources run on.
  void set_paused(bool paused);

  /// The oldest packet that is still wanted, if one comes within `patience`.
  std::optional<Packets::Entry> take(Clock::duration patience);
  int64_t take_dropped();
  /// A file has ended only once its last packet is taken.
  SourceStatus status() const;
  /// How long a silence is too long for this source.
  Clock::duration stalled_after() const;

 private:
  void connect();
  void run();
  void receive();
  bool keep_waiting();
  /// Returns false if the receiver was stopped meanwhile.
  bool wait_until_due(const AVPacket& packet);
  /// Says why a connection is over, and returns whether it is now time for another.
  bool report_and_wait(const SourceStatus& why);

  const SourceAddress address_;

  mutable std::mutex mutex_;
  std::condition_variable arrival_;
  std::condition_variable control_;
  Packets packets_;
  SourceStatus status_;
  bool stopping_ = false;
  bool paused_ = false;

  std::atomic<Clock::duration> pace_{};  ///< The longest recent gap between packets.

  // These belong to the thread.
  size_t refusals_ = 0;        ///< In a row.
  Clock::time_point heard_;    ///< When the last packet came, or connecting began.
  Clock::time_point playing_;  ///< When a file would have begun, had it never been paused.
  int failures_ = 0;           ///< Since the last packet.
  std::shared_ptr<Decoder> decoder_;
  std::unique_ptr<Feed> feed_;
  std::thread thread_;
};

}  // namespace l1face
