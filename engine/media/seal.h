// A few bytes at the end of each photo and video that we write, by which a later run knows what it may replace. A
// comment would not do, since editors carry those into what they save.
#pragma once

#include <l1face/atomic_file.h>

#include <optional>
#include <string>

namespace l1face {

struct Seal {
  static constexpr size_t kSourceDigits = 16;

  bool hides_faces = false;
  std::string source{};  ///< The start of a hash that stands for its original, or empty.
};

/// Ends the file with `seal` and a hash of all before it, and commits it. Decoders pass over both.
void commit_sealed(AtomicFile& file, const Seal& seal);
/// Requires a file that is no database.
std::optional<Seal> seal_of(const std::filesystem::path& file);
/// Whether a file that has a seal is still as we wrote it.
bool is_unedited(const std::filesystem::path& file);

}  // namespace l1face
