// One source of a LiveSession, from decoding to results. One thread calls step() and finish(); any, the rest.
#pragma once

#include <mutex>

#include "engine/identity/named_stream.h"
#include "engine/live/presence.h"
#include "engine/live/visit_recorder.h"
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

  /// `log` may be null.
  LiveWorker(const SourceAddress& address, const CameraOptions& camera, const FaceModels& models,
             const WatchOptions& options, std::shared_ptr<const Roster> roster, std::atomic<int64_t>& visits,
             VisitLog* log);

  const std::string& title() const { return title_; }
  LiveSource& source() { return source_; }
  SourceSnapshot snapshot() const;
  std::vector<FaceView> best_views(int64_t track);
  void reject_name(int64_t track);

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
  void send_everyone_away(Update& update);
  void publish(std::shared_ptr<const LiveFrame> frame, int64_t dropped);
  void update_stats();

  const std::string title_;
  const std::vector<Box> zones_;
  LiveSource source_;
  SourceStatus status_;
  std::string frame_failure_;  ///< Why the last frame was passed over, if it was.
  float false_alarm_;
  std::weak_ptr<const Roster> roster_;  ///< The one that the stream has, and its size then.
  size_t templates_ = 0;
  Tally tally_;
  StageTimes times_;

  mutable std::mutex pipeline_mutex_;
  FrameResult result_;
  NamedStream stream_;
  Presence presence_;
  std::optional<VisitRecorder> recorder_;
  bool has_new_rejection_ = false;

  mutable std::mutex snapshot_mutex_;
  SourceSnapshot snapshot_;
};

}  // namespace l1face
