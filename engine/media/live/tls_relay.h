// FFmpeg before version 8 cannot be told to check an rtsps:// server's certificate. So we make that connection, and
// FFmpeg speaks plain RTSP to our end of it, on the loopback interface.
#pragma once

#include <memory>
#include <string>

#include "engine/media/live/feed.h"

namespace l1face {

/// It carries one connection, on a thread of its own.
class TlsRelay {
 public:
  /// Connects to the server of an rtsps:// address. Throws a FeedError if that fails, or its certificate does.
  TlsRelay(const SourceAddress& address, const Feed::KeepWaiting& keep_waiting);
  ~TlsRelay();

  /// The same address by way of the relay, with its password.
  const std::string& location() const { return location_; }

 private:
  class Link;
  std::unique_ptr<Link> link_;
  std::string location_;
};

}  // namespace l1face
