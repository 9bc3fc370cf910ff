// What an Archive is told, and what it says of its work.
//
//   const l1face::AddResult added = archive.add({"Videos"}, {.settings = {l1face::Preset::fast}});
//
// Threads: these are plain values.
#pragma once

#include <l1face/error.h>

#include <chrono>
#include <filesystem>
#include <limits>
#include <optional>
#include <vector>

namespace l1face {

enum class Preset {
  full,
  fast,  ///< Looks at 5 frames a second, and in a photo for faces over a twentieth of its height.
};

/// All that changes what a scan finds. An index keeps a file's scans with different settings side by side.
struct ScanSettings {
  Preset preset = Preset::full;
  double from = 0;                                      ///< Seconds.
  double to = std::numeric_limits<double>::infinity();  ///< Frames from this time on are not read.
  double fps = 0;                   ///< The most frames to look at for each second. 0: the preset's.
  std::optional<float> min_face{};  ///< In pixels. Empty: 40, or less in a small frame or for hiding.
  bool for_hiding = false;          ///< Search all of every frame, and keep doubtful faces, as hiding strangers needs.

  /// Throws if one is out of range.
  void check() const;
  bool operator==(const ScanSettings&) const = default;
};

/// Has another process or machine call scan_task() with these bytes, and returns its answer. Several threads call it at
/// once. While it waits, it calls `progress`, which throws when the work is stopped.
using RemoteScanner = std::function<std::string(const std::string& task, const ProgressSink& progress)>;

struct FolderOptions {
  /// Shell patterns for what to leave out: a name, a path from the folder on, or a whole path.
  std::vector<std::string> exclude{};
  WarningSink note{};  ///< Hears of bins, snapshots and previews that are left out, and of a video's further streams.
};

struct AddOptions {
  ScanSettings settings{};
  bool refresh = false;  ///< Read files again whose scans are older: by another detector, precision or pipeline.
  int threads = 0;       ///< How many files, or stretches of a video, are read at once. 0: one a core.
  ProgressSink progress{};
  RemoteScanner remote{};  ///< If set, it does the decoding and the inference.
  FolderOptions folders{};
  /// What Archive::files_in() has given for the same paths, or part of that, so that they are not walked again.
  std::optional<std::vector<std::filesystem::path>> files{};
};

struct AddResult {
  std::vector<std::filesystem::path> files;  ///< Those that the index now answers for, in the order given.
  size_t decoded = 0;                        ///< How many were not in it before.
  size_t older = 0;                          ///< How many have scans that `refresh` would replace.
  std::vector<Error> damaged;                ///< Those that could be read only in part.
  std::vector<Error> failures;               ///< The files that gave nothing.
  std::vector<Error> passed_over;            ///< Folders that cannot be read or hold no media, and raw files.
  /// Folders with files of the index that are missing, empty, unreadable or excluded. The index goes on answering for
  /// them.
  std::vector<Error> away;
};

/// Faces that were erased in one step, and that no scan stores again.
struct Erasure {
  int64_t id = 0;
  std::chrono::sys_seconds time{};
  std::vector<std::filesystem::path> files{};  ///< Those that they are in, and that are not gone.
};

struct Query {
  std::string person{};                        ///< Leaves everyone else out. An enrolled name, or "unknown 3".
  std::vector<std::filesystem::path> files{};  ///< In this order. Empty: all that the index knows, by path.
  ProgressSink progress{};
  std::vector<std::string> people{};  ///< More of the same.
  bool together = false;              ///< Cuts each row to the time in which all of them are on screen.
  bool maybe = false;  ///< The strangers who may be one of them count too, and a CSV gets a column for that.
};

struct Page {
  size_t offset = 0;  ///< How many rows to pass over.
  size_t limit = std::numeric_limits<size_t>::max();
};

struct FindOptions {
  std::optional<float> threshold{};    ///< The least cosine. Empty: it follows from the next and the number of tracks.
  std::optional<float> false_alarm{};  ///< The chance of any wrong row. Empty: kDefaultFalseAlarm.
  WarningSink warn{};                  ///< Hears of files with a match that have changed or gone.
  ProgressSink progress{};
};

}  // namespace l1face
