// A folder for unfinished work, which does not outlast it.
//
//   const l1face::ScratchFolder scratch("/var/tmp/my-unfinished-export-");
//   archive.write({.reel = scratch.path() / "reel.mp4"});
//
// Threads: any thread may call any member.
#pragma once

#include <l1face/descriptor.h>

#include <filesystem>

namespace l1face {

/// It is its owner's alone, and goes with all that is in it. If its program is killed, the next one with that prefix
/// removes it.
class ScratchFolder {
 public:
  /// Its path is `prefix` and six more characters, so no folder of the user's may be named like that.
  explicit ScratchFolder(const std::filesystem::path& prefix);
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

  /// Removes this user's private folders with that prefix which no running program holds.
  static void remove_abandoned(const std::filesystem::path& prefix);

 private:
  std::filesystem::path path_;
  Descriptor lock_;
};

}  // namespace l1face
