// One connection to a camera, a stream or a file: packets of video, as they come. Only engine/media includes this.
// One thread uses a Feed.
#pragma once

#include <l1face/error.h>

#include "engine/media/ffmpeg.h"
#include "engine/media/live/source_address.h"
#include "engine/media/orientation.h"

namespace l1face {

inline constexpr const char* kCheckTheCamera = "check the address, and that the camera is on and reachable";
inline constexpr const char* kTrustTheCamera = "if the camera signed its own certificate, trust any certificate";

/// "TITLE: what failed; what to do", with the parts kept for a status.
struct FeedError : Error {
  FeedError(Errc code, const std::string& title, const std::string& what_failed, const std::string& what_to_do = "")
      : Error(code, title, what_failed + (what_to_do.empty() ? "" : "; " + what_to_do)),
        failure(what_failed),
        advice(what_to_do) {}

  std::string failure;
  std::string advice;
  bool is_refusal = false;  ///< Of the user and password.
};

/// What it takes to decode a feed.
struct FeedFormat {
  const AVCodecParameters* parameters = nullptr;  ///< Lives as long as the feed.
  AVRational pixel{0, 1};                         ///< A pixel's shape, if the container overrules the frames.
  Orientation orientation{};
};

class Feed {
 public:
  /// Asked at least ten times a second while a feed waits. False makes the wait fail.
  using KeepWaiting = std::function<bool()>;

  virtual ~Feed() = default;
  virtual FeedFormat format() const = 0;
  /// Waits for the next packet. Returns false at the end of a file, and throws if the source is lost.
  /// A file's packets have `dts` and `pts` in microseconds from its start. The others' have neither.
  virtual bool read(AVPacket& packet) = 0;
};

std::unique_ptr<Feed> open_camera(const SourceAddress& address, Feed::KeepWaiting keep_waiting);
std::unique_ptr<Feed> open_stream(const SourceAddress& address, Feed::KeepWaiting keep_waiting);
std::unique_ptr<Feed> open_recording(const SourceAddress& address);

}  // namespace l1face
