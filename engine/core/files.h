// Reading and writing whole files, with errors of the form "PATH: cause".
#pragma once

#include <l1face/error.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace l1face {

Error file_error(Errc code, const std::filesystem::path& file, std::string_view cause);
/// The cause in such a message about `file`. Any other message stays whole.
std::string cause_in(std::string_view message, const std::filesystem::path& file);
/// Runs `work`, and makes any Error of its own name `file`.
template <class Work>
auto about_file(const std::filesystem::path& file, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    throw file_error(error.code(), file, cause_in(error.what(), file));
  }
}
/// The error for a system call on `file` that has just failed, with errno's text as its cause.
Error system_error(const std::filesystem::path& file, std::string_view action);

/// Returns the size of `file`. Throws if it is missing, a folder, unreadable or empty.
uintmax_t require_file(const std::filesystem::path& file);
/// Returns all of `file`, which must pass require_file() and hold at most `max_bytes`.
std::string read_file(const std::filesystem::path& file, uintmax_t max_bytes);

/// A file that appears under its name whole or not at all. It is written beside its target under a temporary name,
/// which is removed unless commit() is reached. A target that is a pipe or a device is written directly.
class AtomicFile {
 public:
  /// As a target, this is written directly too, wherever it leads.
  static constexpr const char* kStandardOutput = "/dev/stdout";

  explicit AtomicFile(std::filesystem::path target, unsigned mode = 0666);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  void write(std::string_view bytes);
  /// For libraries that open the file themselves.
  const std::filesystem::path& temporary_path() const { return temporary_; }
  /// Flushes the file to the disk and gives it its name.
  void commit();

 private:
  bool in_place() const { return temporary_ == target_; }

  std::filesystem::path target_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
};

/// Replaces `file` with `bytes` through an AtomicFile.
void write_file(const std::filesystem::path& file, std::string_view bytes);

}  // namespace l1face
