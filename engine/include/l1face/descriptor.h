// Owns a POSIX file descriptor.
//
//   const l1face::Descriptor file(open("photo.jpg", O_RDONLY | O_CLOEXEC));
//
// Threads: as for any value.
#pragma once

#include <unistd.h>

#include <utility>

namespace l1face {

/// Closes a file or a socket, unless that has been handed on.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  /// Negative if there is none.
  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

}  // namespace l1face
