// A file that appears under its name whole or not at all.
//
//   l1face::AtomicFile out("names.txt");
//   out.write(text);
//   out.commit();
//
// Threads: one thread at a time uses an AtomicFile.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

namespace l1face {

/// It is written beside its target under a temporary name, which is removed unless commit() is reached, or else by
/// the next program that writes in that folder. A target that is a pipe or a device is written directly.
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
  std::FILE* file_ = nullptr;
};

}  // namespace l1face
