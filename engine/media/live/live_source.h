// The newest frame of a camera, a stream or a file that plays at its own pace. A lost source is connected again.
//
//   LiveSource source(SourceAddress::parse("0"));
//   while (source.status().state != SourceState::ended)
//     if (const auto frame = source.newest()) pipeline.push(frame->image, frame->time);
//
// Threads: one thread calls newest(), and decodes. Any thread may call the rest.
#pragma once

#include <l1face/image.h>
#include <l1face/source_status.h>

#include <chrono>
#include <memory>
#include <optional>

#include "engine/media/live/source_address.h"

namespace l1face {

struct SourceFrame {
  /// Upright, with square pixels, I420 or NV12, and of the first frame's size. Valid until the next frame is asked for.
  ImageView image;
  double time = 0;  ///< Seconds since the source was started, or a file's own time. It always increases.
  std::chrono::steady_clock::time_point arrived{};
  double decode_seconds = 0;  ///< Spent on this frame, and on those that it made needless.
  int64_t dropped = 0;        ///< Frames between the last one and this.
};

class LiveSource {
 public:
  explicit LiveSource(const SourceAddress& address);
  ~LiveSource();

  /// Optional, before the first frame: throws if a camera or a file cannot be opened. Later, status() says so.
  void open();
  /// The first call starts the source. Returns nothing if no new frame comes within a tenth of a second.
  std::optional<SourceFrame> newest();
  SourceStatus status() const;
  /// Holds a file back. Other sources run on.
  void set_paused(bool paused);
  /// Disconnects for good, and leaves the status as it is.
  void stop();

 private:
  class Reader;
  std::unique_ptr<Reader> reader_;
};

}  // namespace l1face
