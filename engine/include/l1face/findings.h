// Who was found where: as rows, or as a whole that reports are made from.
//
//   for (const l1face::Appearance& row : archive.appearances({"Ada"})) show(row.file, row.start, row.end);
//
// Threads: these are plain values, but the functions in Findings use their Archive, and so take turns with it.
#pragma once

#include <l1face/error.h>
#include <l1face/frame_result.h>

#include <compare>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace l1face {

/// A stretch of time in which one person is never out of sight for more than half a second: a row of the CSV.
struct Appearance {
  std::filesystem::path file;
  std::optional<std::string> name;     ///< Empty for a stranger.
  int64_t unknown = 0;                 ///< A stranger's number.
  double start = 0;                    ///< Seconds at which the first frame with the person comes on,
  double end = 0;                      ///< and at which the last one goes off. Both are 0 in a photo.
  float score = 0;                     ///< The best cosine to the nearest enrolled person.
  int64_t track = 0;                   ///< For Archive::picture().
  std::optional<std::string> maybe{};  ///< Whom a stranger may be.

  std::string person() const { return label_of(name, unknown); }
};

/// An enrolled person by their id, or a stranger by their number.
struct Who {
  bool is_stranger = false;
  int64_t id = 0;

  auto operator<=>(const Who&) const = default;
};

/// An enrolled person, or a group of strangers' tracks that seem to show one person. Copies of a file count once.
struct Profile {
  Who who{};
  std::optional<std::string> name{};  ///< Empty for a stranger.
  int64_t unknown = 0;                ///< A stranger's number.
  size_t faces = 0;                   ///< Tracks in videos, and faces in photos.
  size_t files = 0;                   ///< Videos and photos.
  size_t photos = 0;
  double seconds = 0;  ///< On screen in videos.
  /// False for a stranger whose face is too small, blurred or covered to be compared or enrolled.
  bool is_recognisable = true;
  int64_t best_track = 0;  ///< For a picture. 0 if they are in no file.

  // Only a Collection fills these in for a person.
  bool is_hidden = false;
  int64_t portrait = 0;  ///< Their oldest template that has a picture, if any.

  std::optional<std::string> maybe{};  ///< Whom a stranger may be.

  std::string label() const { return label_of(name, unknown); }
};

/// A question for the user: is this stranger that enrolled person, or that other stranger?
struct Suggestion {
  int64_t unknown = 0;
  int64_t track = 0;                  ///< Their best, for a picture.
  std::optional<std::string> name{};  ///< If it is someone enrolled. Archive::enroll() says yes.
  int64_t other_unknown = 0;          ///< Or else the other stranger, who is seen more. Archive::merge() says yes.
  int64_t other_track = 0;
  float score = 0;  ///< The best cosine to the person, or the mean cosine between the two strangers' faces.
};

/// An Appearance within Findings or a Timeline, which say each name and path once.
struct Segment {
  size_t subject = 0;  ///< In Findings::subjects, or Timeline::lanes.
  double from = 0;
  double to = 0;
  float score = 0;
  int64_t best_track = 0;
};

struct FileFindings {
  std::filesystem::path path;
  bool is_photo = false;
  double duration = 0;
  std::optional<Error> damage{};    ///< If part of it could not be read: where.
  std::vector<Segment> segments{};  ///< In the order of their starts.
  /// If no files were asked for: the other paths at which the same picture lies.
  std::vector<std::filesystem::path> copies{};
  bool is_copy = false;  ///< If some were: whether it is the same picture as an earlier one, and so adds to no total.
};

struct Findings {
  std::vector<Profile> subjects{};  ///< Named people and then strangers, each the most seen first, and last those who
                                    ///< are not recognisable.
  std::vector<FileFindings> files{};
  std::vector<Error> failures{};  ///< The files that gave nothing when the archive was last added to.
  /// A track's best face as a JPEG of 192 pixels square, read from the disk on demand. Empty if none was kept.
  std::function<std::string(int64_t track)> picture{};
  /// Hands over each frame of one of `files`. The faces of everyone who is left out are among its masks.
  std::function<void(size_t file, const std::function<void(const FrameResult&)>&)> replay{};
  /// Whether one of `files` is still there, and as it was when it was scanned.
  std::function<bool(size_t file)> is_unchanged{};
  bool is_of_everyone = true;  ///< Or else of those who were asked for.
  bool shows_maybe = false;    ///< As Query::maybe.
};

}  // namespace l1face
