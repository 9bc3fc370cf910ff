// The port that the server listens on.
#pragma once

#include <string>
#include <utility>

namespace l1face::server {

/// Closes a file or a socket, unless that has been handed on.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  ~Descriptor();

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

struct Socket {
  Descriptor descriptor;
  int port = 0;
  bool is_loopback = false;
  std::string host{};  ///< For an address to open. If it listens everywhere, this is one that other machines can use.
};

/// `host` is a name or an address. A `port` of 0 takes a free one.
Socket listen_on(const std::string& host, int port);

}  // namespace l1face::server
