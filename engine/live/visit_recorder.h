// Keeps a log up to date with one source's visits and their best views. One thread at a time uses a recorder.
#pragma once

#include <deque>

#include "engine/identity/named_stream.h"
#include "engine/live/presence.h"
#include "engine/live/visit_log.h"

namespace l1face {

/// The same as admission takes it, without a crop.
FaceSample sample_of(const FaceView& view);

class VisitRecorder {
 public:
  /// All three must outlive the recorder, and the stream must keep its views.
  VisitRecorder(VisitLog& log, NamedStream& stream, const Presence& presence)
      : log_(log), stream_(stream), presence_(presence) {}

  /// Takes the events that the presence has just given, and the `faces` that it had then, at the moment `clock`.
  void record(std::vector<Event> events, std::span<const TrackedFace> faces = {},
              std::chrono::system_clock::time_point clock = {});
  /// Gives events back once their visits are written, or have waited too long for that.
  std::vector<Event> take_events(bool may_wait);
  /// The user has said that `face` is not the person whose name it bears.
  void reject_name(const TrackedFace& face);
  /// The log's id for the visit that `face` is on, or else 0.
  int64_t id_of(const TrackedFace& face) const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Draft {
    VisitNote note;
    std::pair<int64_t, int> looked_at{};  ///< The track that was seen last, and how many looks it had.
    int64_t best_track = 0;               ///< Whose embedding the note has,
    float best_worth = 0;                 ///< and what its best look is worth.
    bool has_better_views = false;
    VisitTime sent{};  ///< When they had been seen last, by the last note.
  };
  struct HeldEvent {
    Event event;
    int64_t ticket = 0;
    Clock::time_point deadline;
  };

  void arrive(const Event& event);
  void look_at(int64_t track, Draft& draft);
  void send(Draft& draft);

  VisitLog& log_;
  NamedStream& stream_;
  const Presence& presence_;
  std::map<int64_t, Draft> drafts_;  ///< By Event::visit.
  std::deque<HeldEvent> held_;
  int64_t ticket_ = 0;  ///< Of the last note.
};

}  // namespace l1face
