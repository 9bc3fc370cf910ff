#include "engine/storage/spool.h"

#include <fcntl.h>
#include <unistd.h>

#include <utility>

#include "engine/core/environment.h"
#include "engine/core/files.h"

namespace l1face {
namespace {

constexpr size_t kHeadBytes = 256 << 10;

/// Not /tmp, which is often memory.
std::string spool_folder() {
  const std::string chosen = environment({"TMPDIR"});
  return chosen.empty() ? "/var/tmp" : chosen;
}

Error spool_error() { return system_error(spool_folder(), "cannot use a temporary file (TMPDIR chooses the folder)"); }

}  // namespace

Spool::Piece Spool::append(std::string_view bytes) {
  if (!tail_ && size_ + bytes.size() > kHeadBytes) {
    std::string name = spool_folder() + "/l1face-XXXXXX";
    const int descriptor = mkostemp(name.data(), O_CLOEXEC);
    if (descriptor < 0) throw spool_error();
    unlink(name.c_str());
    tail_.reset(fdopen(descriptor, "w+"));
    if (!tail_) throw spool_error();
  }
  if (!tail_) {
    head_ += bytes;
  } else if (std::fwrite(bytes.data(), 1, bytes.size(), tail_.get()) != bytes.size() || std::fflush(tail_.get()) != 0) {
    throw spool_error();
  }
  return {std::exchange(size_, size_ + bytes.size()), bytes.size()};
}

std::string Spool::read(Piece piece) const {
  if (piece.offset + piece.size <= head_.size()) return head_.substr(piece.offset, piece.size);
  std::string bytes(piece.size, '\0');
  const auto start = static_cast<off_t>(piece.offset - head_.size());
  if (pread(fileno(tail_.get()), bytes.data(), bytes.size(), start) != std::ssize(bytes)) throw spool_error();
  return bytes;
}

}  // namespace l1face
