// The port that the server listens on.
#pragma once

#include <l1face/descriptor.h>

#include <string>

namespace l1face::server {

struct Socket {
  Descriptor descriptor;
  int port = 0;
  bool is_loopback = false;
  std::string host{};  ///< For an address to open. If it listens everywhere, this is one that other machines can use.
};

/// `host` is a name or an address. A `port` of 0 takes a free one.
Socket listen_on(const std::string& host, int port);

}  // namespace l1face::server
