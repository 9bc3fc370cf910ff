// Who was found where, over all files of a scan: what the table, CSV, WebVTT and the report are made from.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace l1face {

/// An enrolled person, or a group of strangers' tracks that seem to show one person.
struct Subject {
  std::optional<std::string> name;  ///< Empty for a stranger.
  int64_t unknown = 0;              ///< A stranger's number.
  double seconds = 0;               ///< In view, over all files. A photo counts as one second.
  size_t files = 0;
  int64_t best_track = 0;  ///< For Findings::picture.

  /// The name, or "unknown 3".
  std::string label() const { return name ? *name : "unknown " + std::to_string(unknown); }
};

/// A stretch of time in which a subject is never out of sight for more than half a second.
struct Appearance {
  size_t subject = 0;      ///< In Findings::subjects.
  double from = 0;         ///< Seconds at which the first frame with the subject comes on,
  double to = 0;           ///< and at which the last one goes off. Both are 0 in a photo.
  float score = 0;         ///< The best cosine to the nearest enrolled person.
  int64_t best_track = 0;  ///< For Findings::picture.
};

struct FileFindings {
  std::filesystem::path path;  ///< As the user gave it, or below the folder that they gave.
  bool is_photo = false;
  double duration = 0;
  std::optional<std::string> damage;    ///< If part of it could not be read: one line that says where.
  std::vector<Appearance> appearances;  ///< In the order of their starts.
};

struct Findings {
  std::vector<Subject> subjects;  ///< Named people and then strangers, each the most seen first.
  std::vector<FileFindings> files;
  std::vector<std::string> failures;  ///< "PATH: cause" for each file that gave nothing.
  /// A track's best face as a JPEG of 192 pixels square, read from the disk on demand. Empty if none was kept.
  std::function<std::string(int64_t track)> picture;
};

}  // namespace l1face
