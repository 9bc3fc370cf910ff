// Reading and writing whole files, with errors of the form "PATH: cause".
#pragma once

#include <l1face/atomic_file.h>
#include <l1face/error.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace l1face {

/// Runs `work`, and makes an Error of its own name `file`, unless that names another.
template <class Work>
auto about_file(const std::filesystem::path& file, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    if (!error.file().empty()) throw;
    throw Error(error.code(), file, error.cause());
  }
}

/// The end of an error about a full disk.
std::string no_room_in(const std::filesystem::path& file);

/// Returns the size of `file`. Throws if it is missing, a folder, unreadable or empty. It opens nothing, so a
/// database keeps its locks.
uintmax_t require_file(const std::filesystem::path& file);
/// Returns all of `file`, which must pass require_file() and hold at most `max_bytes`.
std::string read_file(const std::filesystem::path& file, uintmax_t max_bytes);

/// Replaces `file` with `bytes` through an AtomicFile.
void write_file(const std::filesystem::path& file, std::string_view bytes);

}  // namespace l1face
