// One source of a LiveSession, from decoding to results. One thread calls step() and finish(); any, the rest.
#pragma once

#include <mutex>

#include "engine/live/lookout.h"
#include "engine/media/live/live_source.h"

namespace l1face {

class LiveWorker {
 public:
  /// What the user may change between two frames.
  struct Settings {
    std::shared_ptr<const Roster> roster;
    float false_alarm = 0;
    bool paused = false;
  };
  /// What one step brought.
  struct Update {
    std::shared_ptr<const LiveFrame> frame;
    std::vector<Event> events;
    std::optional<SourceStatus> status;  ///< If it has changed.
  };

  LiveWorker(const SourceAddress& address, const CameraOptions& camera, const FaceModels& models,
             const WatchOptions& options, std::shared_ptr<const Roster> roster, VisitLog& log);

  const std::string& title() const { return title_; }
  LiveSource& source() { return source_; }
  SourceSnapshot snapshot() const;
  std::vector<FaceView> best_views(int64_t track);
  CameraOptions camera() const;
  void set_zones(std::vector<Box> zones);

  /// Recognises the newest frame, if one comes soon. `settings` is asked once it has come. A frame that
  /// cannot be recognised is passed over, and the status says why.
  Update step(const std::function<Settings()>& settings);
  /// Disconnects, and everyone leaves.
  Update finish();

 private:
  using Clock = std::chrono::steady_clock;

  /// Sums since `start`, from which the next SourceStats are made.
  struct Tally {
    Clock::time_point start = Clock::now();
    StageTimes times_before{};
    int frames = 0;
    double decode_seconds = 0;
    double delay = 0;
  };

  bool adopt(const Settings& settings);
  void take_frame(const std::function<Settings()>& settings, Update& update);
  void recognise(const SourceFrame& frame, const Settings& settings, Update& update);
  void name_paused_frame(const Settings& settings);
  void end_step(bool is_running, bool is_last, Update& update);
  void publish(std::shared_ptr<const LiveFrame> frame, int64_t dropped);
  void update_stats();

  const std::string title_;
  LiveSource source_;
  SourceStatus status_;
  std::string frame_failure_;  ///< Why the last frame was passed over, if it was.
  Tally tally_;
  StageTimes times_;

  std::mutex lookout_mutex_;
  Lookout lookout_;

  mutable std::mutex snapshot_mutex_;
  CameraOptions camera_;
  SourceSnapshot snapshot_;
};

}  // namespace l1face
