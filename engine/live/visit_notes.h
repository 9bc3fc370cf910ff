// How cameras hand visits to the thread that writes them. Any thread may call any member of the queue.
#pragma once

#include <atomic>
#include <condition_variable>

#include "engine/live/history_file.h"
#include "engine/live/scene.h"
#include "engine/vision/face_crop.h"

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
    std::atomic<int64_t> id = 0;  ///< It never changes once it is set.
    std::atomic<int64_t> stranger = 0;
    std::atomic<bool> is_written = false;
    std::atomic<bool> is_erased = false;
    // The log's own: what it has written, and need not work out again.
    Views views;
    int arrivals = 0;
    int64_t misfiled_as = 0;  ///< The id under which it was written while it was being hurried.
  };

  std::shared_ptr<Link> link = std::make_shared<Link>();
  StoredVisit visit;  ///< Without its ids and its number, which the log finds.
  std::optional<std::string> name;
  std::optional<std::string> maybe;
  int arrivals = 0;  ///< How often it has been announced. Each time, they may be someone else.
  bool is_present = true;
  Views views;                 ///< The best first.
  std::optional<Scene> scene;  ///< Only if it is new.
};

class NoteQueue {
 public:
  using Notes = std::vector<VisitNote>;

  /// Returns a ticket for wait().
  int64_t add(const VisitNote& note);
  /// Whether the notes up to that ticket are written by the deadline.
  bool wait(int64_t ticket, std::chrono::steady_clock::time_point deadline);

  /// Hands `write` all that wait, if any. If that throws, they wait again.
  void write_all(const std::function<void(const Notes&)>& write);
  /// Rests for that long, or until it is closed, or with `until_a_note` until one waits. Returns false if it is closed.
  bool rest(std::chrono::milliseconds time, bool until_a_note);
  void close();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  Notes waiting_;
  int64_t taken_ = 0;
  int64_t written_ = 0;
  bool is_closed_ = false;
};

}  // namespace l1face
