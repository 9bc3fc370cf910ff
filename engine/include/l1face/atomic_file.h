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

  static constexpr unsigned kUsualMode = 0666;
  /// For a file that holds faces or their vectors.
  static constexpr unsigned kOwnerOnly = 0600;

  /// `mode` is for a new file. One that is replaced keeps its own, and its owner and group.
  explicit AtomicFile(std::filesystem::path target, unsigned mode = kUsualMode);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  void write(std::string_view bytes);
  const std::filesystem::path& target() const { return target_; }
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
