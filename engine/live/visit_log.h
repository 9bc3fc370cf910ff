// What lies behind a History, which says what the public members do. Cameras hand it notes, and a thread of its own
// writes them and erases what is too old. Questions see only what has been written. Any thread may call any member.
#pragma once

#include <condition_variable>
#include <thread>

#include "engine/gallery/watched_gallery.h"
#include "engine/live/history_store.h"
#include "engine/live/visit_table.h"
#include "engine/vision/face_crop.h"
#include "engine/vision/face_models.h"

namespace l1face {

/// One picture of a visitor, not yet compressed.
struct VisitView {
  FaceSample sample;  ///< Without its crop.
  FaceCrop crop;
  float rank = 0;
};

/// All that is known of a visit so far. A later note replaces an earlier one.
struct VisitNote {
  using Views = std::vector<std::shared_ptr<const VisitView>>;

  /// What the notes of one visit share.
  struct Link {
    std::atomic<int64_t> id = 0;  ///< 0 until the visit is written.
    std::atomic<bool> is_erased = false;
    // The log's own: what it has written, and need not work out again.
    Views views;
    std::optional<std::string> name;
    std::optional<std::string> rejected;
  };

  std::shared_ptr<Link> link = std::make_shared<Link>();
  StoredVisit visit;  ///< Without its lasting ids, which the log finds for the next two.
  std::optional<std::string> name;
  std::optional<std::string> rejected;
  int64_t unknown = 0;
  bool is_present = true;
  Views views;  ///< The best first.
};

class VisitLog {
 public:
  /// `stills` and `gallery` must outlive the log. An empty path keeps it in memory.
  VisitLog(const std::filesystem::path& file, Stills& stills, WatchedGallery& gallery, HistoryOptions options);
  ~VisitLog();

  /// Never waits for the disk. Returns a ticket for wait().
  int64_t take(const VisitNote& note);
  /// Whether the notes up to that ticket are written by the deadline.
  bool wait(int64_t ticket, std::chrono::steady_clock::time_point deadline);
  void set_false_alarm(float share);

  std::optional<double> days() const { return days_; }
  void require_writable();
  Visits visits(const VisitQuery& query);
  /// These throw Errc::not_found for a visit that is not there.
  std::vector<FaceSample> views(int64_t id);
  void erase(int64_t id);
  /// Takes back a rejection of `name`, as whom the visitor has been enrolled after all.
  void confirm(int64_t id, const std::string& name);
  /// Those that are still waiting to be written count too.
  StoreReport erase(const Sought& sought, Erasing erasing);
  const Pack& pack() const { return stills_.models().pack(); }
  /// Empty for one in memory.
  std::filesystem::path file() { return linked_path(file_.database()); }

 private:
  using Notes = std::vector<VisitNote>;

  void keep_up();
  // These need `file_mutex_`.
  void catch_up();
  void write_waiting();
  void write(const Notes& notes);
  std::optional<std::pair<int64_t, VisitTable::Row>> write(const VisitNote& note);
  int64_t person_called(const std::optional<std::string>& name);
  void follow_gallery();
  void expire();
  void erase_all(std::span<const int64_t> ids);
  void require(int64_t id);

  Stills& stills_;
  WatchedGallery& gallery_;
  const WarningSink warn_;
  std::optional<double> days_;

  // Locks are taken in this order. Only a holder of both of the first two adds, removes or replaces rows.
  std::mutex file_mutex_;
  HistoryFile file_;
  std::optional<int64_t> gallery_serial_;  ///< That the file has followed.
  std::optional<int64_t> revision_;        ///< Of the file, as the table holds it.

  std::mutex table_mutex_;
  VisitTable table_;

  std::mutex notes_mutex_;
  std::condition_variable notes_changed_;
  Notes waiting_;
  int64_t taken_ = 0;
  int64_t written_ = 0;
  bool stopping_ = false;

  std::thread writer_;
};

}  // namespace l1face
