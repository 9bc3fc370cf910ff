// One camera's frames in, its events and visits out. One thread at a time uses a Lookout.
#pragma once

#include "engine/live/scenery.h"
#include "engine/live/visit_recorder.h"

namespace l1face {

class Lookout {
 public:
  /// What the user may change between two frames.
  struct Settings {
    std::shared_ptr<const Roster> roster;
    float false_alarm = 0;
    std::vector<Box> zones{};
  };

  /// `models` and `log` must outlive it.
  Lookout(const std::string& title, double leave_after, const FaceModels& models, const WatchOptions& options,
          std::shared_ptr<const Roster> roster, VisitLog& log);

  /// Also takes in the log's lessons. Returns whether names may have changed.
  bool adopt(Settings settings);
  /// Recognises the frame's image, which shows `time` and `clock`, and fills in its result and visits.
  void see(const std::shared_ptr<LiveFrame>& frame, double time, std::chrono::system_clock::time_point clock);
  /// Gives a copy of the last frame its faces again, named as things are now.
  void name_again(LiveFrame& frame);
  /// The source is gone.
  void send_everyone_away();
  std::vector<Event> take_events(bool may_wait) { return recorder_.take_events(may_wait); }

  std::vector<FaceView> best_views(int64_t track) { return stream_.pipeline().best_views(track); }
  const StageTimes& times() { return stream_.pipeline().times(); }

 private:
  const VisitRulings& rulings_on(int64_t track) const;
  bool ignores(const FaceOnTrack& face);
  void apply_rulings(TrackedFace& face) const;
  Sight sight_of(const TrackedFace& face, double interval) const;
  Scene scene_of(const Sight& sight, const std::shared_ptr<LiveFrame>& frame) const;
  void show(LiveFrame& frame);

  VisitLog& log_;
  Settings settings_;
  size_t templates_ = 0;  ///< In the roster, when it was adopted.
  std::shared_ptr<const Lessons> lessons_;
  ImageView picture_;                  ///< Valid while it is being recognised.
  std::map<int64_t, Box> places_;      ///< Of all its faces, by track and in shares.
  std::map<int64_t, int64_t> visits_;  ///< By track: the log's last one that it was on.
  std::optional<double> last_time_;
  FrameResult result_;
  NamedStream stream_;
  Scenery scenery_;
  Presence presence_;
  VisitRecorder recorder_{log_, stream_, presence_};
};

}  // namespace l1face
