// Bytes that are put aside until a file's scan ends, so that memory does not grow with its length.
#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace l1face {

/// Holds the first 256 KiB in memory, and the rest in a file without a name in $TMPDIR or /var/tmp.
class Spool {
 public:
  struct Piece {
    size_t offset = 0;
    size_t size = 0;
  };

  Piece append(std::string_view bytes);
  std::string read(Piece piece) const;

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::string head_;
  std::unique_ptr<std::FILE, Close> tail_;
  size_t size_ = 0;
};

}  // namespace l1face
