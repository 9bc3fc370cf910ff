// Whom to enrol, how, and what came of it.
//
//   for (const l1face::Enrolment& done : gallery.enroll(l1face::people_in("people"))) show(done.name, done.added);
//
// Threads: these are plain values, and any thread may call the functions.
#pragma once

#include <l1face/error.h>
#include <l1face/geometry.h>

#include <filesystem>
#include <string>
#include <vector>

namespace l1face {

struct PersonFiles {
  std::string name;
  std::vector<std::filesystem::path> files{};  ///< Photos and videos.
  std::vector<Box> regions{};  ///< None, or for each photo where their face is, in shares of the upright picture.
};

/// The photos and videos in `folder`, by person. A sub-folder is a person, and so is the stem of a photo outside them.
/// Throws if it is no folder or holds no photo.
std::vector<PersonFiles> people_in(const std::filesystem::path& folder);
/// The faces that photo managers have named in these photos and folders: XMP regions, in a sidecar or in the photo.
/// `passed_over` hears of a file that cannot be read, and without it that throws. So does a build without XMP.
std::vector<PersonFiles> people_tagged_in(const std::vector<std::filesystem::path>& paths,
                                          const ErrorSink& passed_over = {});

/// Why a face that has been enrolled deserves a second look.
struct EnrolmentDoubt {
  enum class Kind {
    unlike_their_others,  ///< It matches none of its person's other faces.
    dark_glasses,         ///< It may match strangers who wear them too.
    lookalike,            ///< It matches someone else.
  };

  Kind kind = Kind::unlike_their_others;
  int64_t template_id = 0;  ///< Of a video's, the first.
  std::string other{};      ///< The lookalike's name.
  float cosine = 0;         ///< To the lookalike, or to the nearest of their other faces.
  std::string message{};    ///< The same as a warning.
};

struct Enrolment {
  std::string name;
  size_t added = 0;                  ///< New templates, which are on the disk.
  size_t repeated = 0;               ///< Files, or faces, that the person had been enrolled from before.
  std::vector<Error> failures{};     ///< One for each file that gave nothing.
  std::vector<int64_t> templates{};  ///< The ids of the new ones.
  std::vector<EnrolmentDoubt> doubts{};
};

struct EnrollOptions {
  bool keep_crops = true;  ///< Keep a small picture of each face, so that another model can embed it again.
  WarningSink warn{};      ///< Hears of each doubt.
  /// If it throws, the people who were reported stay enrolled, and the others get nothing.
  ProgressSink progress{};
  int threads = 0;  ///< How many files are read at once. 0: one a core. The result does not depend on it.
  /// Gallery::enroll() gives it each person's result, in order, as soon as it is on the disk.
  std::function<void(const Enrolment&)> report{};
};

}  // namespace l1face
