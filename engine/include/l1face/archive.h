// Scans videos and photos once, and says who is in them from then on, with whatever gallery there is by then.
//
//   l1face::Archive archive("videos.l1x", gallery);
//   archive.add({"Videos"});
//   for (const l1face::Appearance& row : archive.appearances({"Ada"})) show(row.file, row.start);
//
// The gallery keeps the index's path, to take it along when it forgets someone or migrates. If that could not reach
// it, the index catches up at its first use.
//
// Questions need neither the files nor leave to write, and wait for no other program that is adding to the index.
//
// Threads: one thread at a time uses an Archive. Any number of them, in any processes, may share one file.
#pragma once

#include <l1face/gallery.h>
#include <l1face/reports.h>

namespace l1face {

/// What an archive without a file keeps besides tracks.
struct TemporaryOptions {
  bool keep_frames = true;  ///< For JSON Lines and copies of videos. They take about 40 bytes a frame.
  bool keep_crops = false;  ///< For pictures. The archive then moves to a file without a name, as it grows.
};

class Archive {
 public:
  /// The index is created with the first add(). One that is damaged or another embedder's is refused at first use.
  /// Keeps the gallery alive.
  Archive(const std::filesystem::path& index, const Gallery& gallery, const NamingOptions& naming = {});
  /// One that is gone with this object.
  static Archive temporary(const Gallery& gallery, const NamingOptions& naming = {}, const TemporaryOptions& keep = {});
  Archive(Archive&&) noexcept;
  Archive& operator=(Archive&&) noexcept;
  ~Archive();

  /// Scans those of the videos, photos and folders' files that the index lacks. A bad file stops nothing, and a call
  /// that is stopped keeps the files and stretches that it finished. This object's answers spell these files as they
  /// are given here. The files that have left those folders leave every answer, and after 30 days the index.
  AddResult add(const std::vector<std::filesystem::path>& paths, const AddOptions& options = {});
  /// The files that add() would take from `paths`. Faster than list_media(), since it opens none that the index knows.
  std::vector<std::filesystem::path> files_in(const std::vector<std::filesystem::path>& paths,
                                              const ErrorSink& passed_over = {}, const FolderOptions& options = {});
  /// The number of scans by another detector, precision or pipeline than today's.
  size_t count_older(const ProgressSink& progress = {});
  /// Reads all those files again that are still there, each with the settings that it had. Corrections, strangers'
  /// numbers and erasures carry over.
  AddResult refresh(int threads = 0, const ProgressSink& progress = {});

  /// Takes the faces of files that are gone out of the index now, and returns the number of their tracks. Files that
  /// are missing from `folders` count as gone, even if those are away.
  size_t prune(const std::vector<std::filesystem::path>& folders = {});

  /// By file, and within a file by their starts.
  std::vector<Appearance> appearances(const Query& query = {}, const Page& page = {});
  /// The same, with everyone's totals.
  Findings findings(const Query& query = {});
  /// The most seen first, and those who are not recognisable last.
  std::vector<Profile> strangers(const Page& page = {});
  /// Strangers who are probably someone enrolled, or another stranger. The likeliest first.
  std::vector<Suggestion> suggestions(const Page& page = {});
  /// Where the face with this embedding appears, whether it is enrolled or not. Its subject is called `label`.
  Findings find(std::span<const float> embedding, const std::string& label, const FindOptions& options = {});
  /// The same for a picture's largest face. Throws Errc::no_usable_face if it has none.
  Findings find(const ImageView& picture, const std::string& label, const FindOptions& options = {});
  /// A track's best face as a JPEG of 192 pixels square. Empty if none was kept.
  std::string picture(int64_t track);

  /// A video that is to be copied is added first, if need be, and so are the query's files for blurred copies.
  void write(const ReportFiles& files, const Query& query = {});
  /// One page of HTML, with everyone's picture and each video's timeline.
  void write_report(const std::filesystem::path& file, const Query& query = {}) { write({.page = file}, query); }

  /// Gives a stranger a name, and enrols up to five of their best faces. Throws Errc::no_usable_face if none is fit.
  Enrolment enroll(std::string_view name, int64_t unknown, const EnrollOptions& options = {});
  /// Says that two strangers are one, who is shown as `into` from now on. Both numbers go on meaning them.
  void merge(int64_t unknown, int64_t into);
  /// Says that `name`'s appearances in `file` are someone else's: all, or the one at the time `at`. Returns the number
  /// of their tracks, and throws Errc::not_found if there are none.
  size_t reject(std::string_view name, const std::filesystem::path& file, std::optional<double> at = {});
  /// Says that they are right, so that they keep the name at any threshold. With `unknown`, that stranger's
  /// appearances there get the name. Nothing is enrolled.
  size_t confirm(std::string_view name, const std::filesystem::path& file, std::optional<double> at = {},
                 int64_t unknown = 0);

  /// Erases the tracks that bear `name` from this index alone, and returns how many they were. GalleryFile::forget()
  /// does so for every index. It takes the gallery's default threshold unless it is given one.
  size_t forget(std::string_view name, std::optional<float> threshold = {}, const ProgressSink& progress = {});
  /// What that would return.
  size_t count_to_forget(std::string_view name, std::optional<float> threshold = {}, const ProgressSink& progress = {});
  /// The latest first.
  std::vector<Erasure> erasures();
  /// Lets the next add() find the faces of an erasure again: in these files, or else in all. Returns in how many.
  size_t lift(int64_t erasure, const std::vector<std::filesystem::path>& files = {});

 private:
  struct State;
  explicit Archive(std::shared_ptr<State> state);

  std::shared_ptr<State> state_;
};

/// The other end of AddOptions::remote. It needs the same version, models and precision, and the files under the same
/// paths. Its answer holds faces. Any thread may call it.
std::string scan_task(const Models& models, std::string_view task, const ProgressSink& progress = {});

/// The rows of `findings`.
std::vector<Appearance> appearances_of(const Findings& findings);
/// The same, one at a time.
void for_each_appearance(const Findings& findings, const std::function<void(const Appearance&)>& visit);

}  // namespace l1face
