// Who has been in front of the cameras, each visit with its best face, so that a visitor can be enrolled afterwards.
//
//   l1face::History history(gallery, "visits.db", {.days = 14});
//   l1face::Watch cameras({"rtsp://door/live"}, history);
//   history.enroll(history.visits({.is_stranger = true}).items.at(0).id, "Ada");
//
// It keeps faces and no names. Those come from the gallery as it is when they are asked for, so enrolling someone
// names their earlier visits too. A visit that is listed is on the disk, and writing never holds up a watch.
//
// Threads: any thread may call any method at any time. Copies share one history, and other programs may use its file.
#pragma once

#include <l1face/gallery.h>
#include <l1face/visits.h>

namespace l1face {

class History {
 public:
  /// Keeps the last 300 visits, and never touches the disk.
  static History in_memory(const Gallery& gallery, HistoryOptions options = {});
  /// Creates the file if need be, for its owner alone. Throws if it is damaged, of another kind or another embedder's.
  /// Visits that are too old are erased at once, and from then on.
  History(const Gallery& gallery, const std::filesystem::path& file, HistoryOptions options = {});

  const Gallery& gallery() const;
  /// For how long visits are kept. Empty for a history in memory.
  std::optional<double> days() const;

  /// The latest first.
  Visits visits(const VisitQuery& query = {}) const;

  /// Those with the most visits first.
  std::vector<Visitor> visitors() const;

  // A visit that is not there is Errc::not_found. A Collection corrects visits in ways that can be undone.
  Visit visit(int64_t id) const;
  /// The visitor's best face so far, as a JPEG of 192 pixels square.
  std::string picture(int64_t visit) const;
  /// The whole picture of that moment, as a JPEG of at most 1280 pixels, with ignored zones blanked and other faces
  /// hidden. Empty for a history in memory.
  std::string scene(int64_t visit) const;
  /// Names the visit and enrols its best views, which whoever else was enrolled from them loses. Throws
  /// Errc::no_usable_face, with the reason, if none is fit.
  Enrolment enroll(int64_t visit, std::string_view name, const EnrollOptions& options = {});
  /// Leaves none of its bytes in the file. If the visitor is still there, the rest of the visit is not kept either.
  void erase(int64_t visit);
  /// The same for every visit that bears the name, and returns how many those were. GalleryFile::forget() does so for
  /// every history. Throws Errc::unknown_person for a name that is not enrolled.
  size_t forget(std::string_view name);

 private:
  friend struct Internals;
  struct State;
  explicit History(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

}  // namespace l1face
