// What lies behind a History, which says what the public members do. Cameras hand it notes, and a thread of its own
// writes them and erases what is too old. Questions see only what has been written. Any thread may call any member.
#pragma once

#include <thread>

#include "engine/gallery/watched_gallery.h"
#include "engine/live/history_store.h"
#include "engine/live/visit_notes.h"
#include "engine/live/visit_table.h"

namespace l1face {

class VisitLog {
 public:
  /// `stills` and `gallery` must outlive the log. An empty path keeps it in memory.
  VisitLog(const std::filesystem::path& file, Stills& stills, WatchedGallery& gallery, HistoryOptions options);
  ~VisitLog();

  // For cameras. None of these waits for the disk.
  NoteQueue& notes() { return notes_; }
  /// Gives a visit that cannot wait to be written any longer an id, and a stranger's number, that no other has.
  void hurry(VisitNote::Link& link);
  std::shared_ptr<const Lessons> lessons() const;

  void set_false_alarm(float share);
  /// Empty for one in memory.
  std::optional<double> days() const { return days_; }
  bool is_writable() const { return file_.is_writable(); }
  void require_writable();
  Visits visits(const VisitQuery& query);
  std::vector<Visitor> visitors();

  // These throw Errc::not_found for a visit that is not there.
  Visit visit(int64_t id);
  StoredVisit stored(int64_t id);
  /// By their ids in the roster.
  std::vector<int64_t> likeliest(
      int64_t id, size_t count,
      const std::function<bool(int64_t)>& is_wanted = [](int64_t /*person*/) { return true; });
  std::vector<FaceSample> views(int64_t id);
  std::string scene(int64_t id);
  void erase(int64_t id);

  /// Runs `change`, which writes to the file through any connection, and then shows what it has done.
  void amend(const std::function<void(HistoryFile&)>& change);
  /// Those that are still waiting to be written count too.
  StoreReport erase(const Sought& sought, Erasing erasing);
  const Pack& pack() const { return stills_.models().pack(); }
  /// Empty for one in memory.
  std::filesystem::path file() { return linked_path(file_.database()); }
  /// What the sources of the templates that are made from a visit end in.
  std::string mark_of(int64_t id) const;

 private:
  void keep_up();
  std::shared_ptr<const Roster> fresh_roster();
  int64_t person_called(const std::optional<std::string>& name);
  // These need `file_mutex_`.
  void catch_up();
  void write_waiting();
  void write(const VisitNote& note);
  std::optional<VisitTable::Row> row_for(const VisitNote& note);
  int64_t new_stranger();
  /// Returns whether any is left.
  bool number_some_strangers();
  void write_scene(int64_t id);
  void follow_gallery();
  void expire();
  void erase_all(std::span<const int64_t> ids);
  /// Runs `edit` on the table, and shares the lessons that come of it.
  void edit_table(const std::function<void()>& edit);
  const VisitTable::Row& require(int64_t id, bool must_be_face = true);

  Stills& stills_;
  WatchedGallery& gallery_;
  const WarningSink warn_;
  std::optional<double> days_;
  int64_t lasting_id_ = 0;
  std::atomic<int64_t> last_stranger_ = 0;
  std::atomic<int64_t> last_hurried_ = 0;

  // Locks are taken in this order. Only a holder of both of the first two adds, removes or replaces rows.
  std::mutex file_mutex_;
  HistoryFile file_;
  std::optional<int64_t> gallery_serial_;  ///< That the file has followed.
  std::optional<int64_t> revision_;        ///< Of the file, as the table holds it.
  std::map<int64_t, Scene> scenes_;        ///< By visit: those that are not developed yet.

  std::mutex table_mutex_;
  VisitTable table_;

  mutable std::mutex lessons_mutex_;
  std::shared_ptr<const Lessons> lessons_;

  NoteQueue notes_;
  std::thread writer_;
};

}  // namespace l1face
