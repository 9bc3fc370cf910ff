// One source of a LiveSession, from decoding to results. One thread calls step() and finish(); any, the rest.
#pragma once

#include <mutex>

#include "engine/io/live_source.h"
#include "engine/jobs/live/live_session.h"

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
  struct News {
    std::shared_ptr<const LiveFrame> frame;
    std::vector<PresenceEvent> events;
    std::optional<SourceStatus> status;  ///< If it has changed.
  };

  LiveWorker(size_t index, const SourceAddress& address, const FaceModels& models, const PipelineOptions& options,
             std::shared_ptr<const Roster> roster);

  const std::string& title() const { return title_; }
  LiveSource& source() { return source_; }
  SourceSnapshot snapshot() const;
  std::vector<FaceView> best_views(int64_t track) const;
  void reject_name(int64_t track);

  /// Recognises the newest frame, if one comes soon. `settings` is asked once it has come.
  News step(const std::function<Settings()>& settings);
  /// Disconnects, and everyone leaves.
  News finish();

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

  std::shared_ptr<const LiveFrame> recognise(const SourceFrame& frame, const Settings& settings);
  void publish(std::shared_ptr<const LiveFrame> frame, const SourceFrame& origin);
  void update_stats();

  const std::string title_;
  LiveSource source_;
  Presence presence_;
  SourceStatus status_;
  Settings applied_;
  Tally tally_;
  StageTimes times_;

  mutable std::mutex pipeline_mutex_;
  FrameResult result_;
  Pipeline pipeline_;

  mutable std::mutex snapshot_mutex_;
  SourceSnapshot snapshot_;
};

}  // namespace l1face
