#include "engine/core/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <fstream>

#include "engine/core/addresses.h"

namespace l1face {
namespace fs = std::filesystem;

Error system_error(const fs::path& file, std::string_view action) {
  const int cause = errno;
  return Error(cause == ENOENT ? Errc::not_found : Errc::io, file,
               std::string(action) + ": " + std::generic_category().message(cause));
}

uintmax_t require_file(const fs::path& file) {
  std::error_code failure;
  const fs::file_status status = fs::status(file, failure);
  if (status.type() == fs::file_type::not_found) {
    const bool is_address = scheme_length(file.native()) > 0;
    throw Error(Errc::not_found, file, is_address ? "is an address, and only `live` reads those" : "no such file");
  }
  if (access(file.c_str(), R_OK) != 0) throw system_error(file, "cannot read");
  if (fs::is_directory(status)) throw Error(Errc::bad_format, file, "is a folder, not a file");
  if (!fs::is_regular_file(status)) throw Error(Errc::bad_format, file, "is not a regular file");
  const uintmax_t size = fs::file_size(file, failure);
  if (failure) throw Error(Errc::io, file, failure.message());
  if (size == 0) throw Error(Errc::bad_format, file, "the file is empty");
  return size;
}

std::string read_file(const fs::path& file, uintmax_t max_bytes) {
  const uintmax_t size = require_file(file);
  if (size > max_bytes) {
    throw Error(Errc::limit_exceeded, file,
                std::to_string(size) + " bytes is over the limit of " + std::to_string(max_bytes));
  }
  std::string bytes(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size))) {
    throw system_error(file, "cannot read");
  }
  return bytes;
}

AtomicFile::AtomicFile(fs::path target, unsigned mode) : target_(std::move(target)) {
  std::error_code ignored;
  const fs::file_status status = fs::status(target_, ignored);
  if (fs::is_directory(status)) throw Error(Errc::io, target_, "cannot write: it is a folder");
  if (target_ == kStandardOutput || fs::is_other(status)) {
    temporary_ = target_;
    descriptor_ = target_ == kStandardOutput ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                             : open(target_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    if (fs::exists(status) && fs::is_symlink(target_, ignored)) target_ = fs::canonical(target_);
    static std::atomic<unsigned> serial;
    do {
      temporary_ =
          target_.parent_path() / (".l1face-" + std::to_string(getpid()) + "-" + std::to_string(serial++) + ".part");
      descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    } while (descriptor_ < 0 && errno == EEXIST);
  }
  if (descriptor_ < 0) throw system_error(target_, "cannot write");
}

AtomicFile::~AtomicFile() {
  if (descriptor_ < 0) return;
  close(descriptor_);
  if (!in_place()) unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw system_error(target_, "cannot write");
    if (written > 0) bytes.remove_prefix(written);
  }
}

void AtomicFile::commit() {
  if (!in_place() && (fsync(descriptor_) != 0 || rename(temporary_.c_str(), target_.c_str()) != 0)) {
    throw system_error(target_, "cannot write");
  }
  close(descriptor_);
  descriptor_ = -1;
}

void write_file(const fs::path& file, std::string_view bytes) {
  AtomicFile output(file);
  output.write(bytes);
  output.commit();
}

}  // namespace l1face
