// Speaks HTTP through libmicrohttpd, with a thread for each connection.
#pragma once

#include "samples/server/access.h"
#include "samples/server/socket.h"

namespace l1face::server {

/// It answers from its construction on. Its end drops every client, and waits for the handlers that are at work.
class Listener {
 public:
  /// `certificate` and `key` are PEM files, or both empty for plain HTTP.
  Listener(Descriptor socket, const std::filesystem::path& certificate, const std::filesystem::path& key,
           const Access& access, const Router& router);
  ~Listener();

 private:
  class Daemon;
  std::unique_ptr<Daemon> daemon_;
};

}  // namespace l1face::server
