// Keeps a log up to date with one camera's visits and their best views, and gives events the log's ids and numbers. One
// thread at a time uses a recorder.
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
  /// A visit as its last arrival has given it.
  struct Told {
    int64_t id = 0;
    int64_t unknown = 0;
    std::string label{};
  };
  /// Gives the current frame as the scene of this sight.
  using SceneOf = std::function<Scene(const Sight&)>;

  /// All three must outlive the recorder, and the stream must keep its views.
  VisitRecorder(VisitLog& log, NamedStream& stream, const Presence& presence)
      : log_(log), stream_(stream), presence_(presence) {}

  /// Takes the sights that the presence has just had, at the moment `clock`,
  void see(std::span<const Sight> sights, std::chrono::system_clock::time_point clock, const SceneOf& scene_of);
  /// and then the events that it has given.
  void record(std::vector<Event> events);
  /// Says that a track has proved to be scenery. A visit that shows it best remembers that.
  void note_scenery(int64_t track);
  /// Gives events back once their visits are written, or have waited too long for that.
  std::vector<Event> take_events(bool may_wait);
  /// Of a track of the last frame. Its id is 0 until it has arrived, and if the visit has been erased.
  Told told_of(int64_t track) const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Draft {
    VisitNote note{};
    std::shared_ptr<Told> told = std::make_shared<Told>();
    std::pair<int64_t, int> looked_at{};  ///< The track that was seen last, and how many looks it had.
    int64_t best_track = 0;               ///< Whose embedding the note has,
    float best_worth = 0;                 ///< and what its best look is worth.
    float scene_rank = 0;
    bool has_better_views = false;
    bool starts_over = false;  ///< With the next look.
    VisitTime sent{};          ///< When they had been seen last, by the last note.
  };
  struct HeldEvent {
    Event event;
    std::shared_ptr<VisitNote::Link> link;
    std::shared_ptr<Told> told;
    int64_t ticket = 0;
    Clock::time_point deadline;
  };

  void look_at(const Sight& sight, Draft& draft, const SceneOf& scene_of);
  void send(Draft& draft);

  VisitLog& log_;
  NamedStream& stream_;
  const Presence& presence_;
  std::map<int64_t, Draft> drafts_;  ///< By the presence's visits.
  std::deque<HeldEvent> held_;
  int64_t ticket_ = 0;  ///< Of the last note.
};

}  // namespace l1face
