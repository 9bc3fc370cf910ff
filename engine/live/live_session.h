// Recognises faces in several live sources at once, each on its own thread, against a gallery that may change. The
// public Watch says what each member does. Any thread may call any of them.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <thread>

#include "engine/gallery/watched_gallery.h"
#include "engine/live/live_worker.h"

namespace l1face {

class LiveSession {
 public:
  /// `models`, `gallery` and `log` must outlive the session.
  LiveSession(const FaceModels& models, WatchedGallery& gallery, const std::vector<SourceAddress>& sources,
              WatchOptions options, VisitLog& log);
  ~LiveSession();

  size_t source_count() const { return workers_.size(); }
  LiveWorker& worker(size_t source);
  SourceSnapshot next_snapshot(size_t source, int64_t serial, std::chrono::duration<double> patience);
  std::optional<Event> next_event(std::optional<std::chrono::duration<double>> patience);
  std::vector<Event> recent_arrivals() const;

  std::optional<float> false_alarm() const;
  void set_false_alarm(float share);
  bool paused() const { return paused_; }
  void set_paused(bool paused);

  bool ended() const { return working_ == 0; }
  /// Returns what made the session fail, once.
  std::exception_ptr stop();

 private:
  void open_sources();
  void request_stop();
  void guarded(const std::function<void()>& task);
  void work(LiveWorker& worker);
  void report(const std::string& title, const LiveWorker::Update& update);
  void watch_gallery();

  const WatchOptions options_;
  WatchedGallery& gallery_;
  VisitLog& log_;
  std::deque<LiveWorker> workers_;
  std::atomic<float> false_alarm_;
  std::atomic<bool> paused_ = false;
  std::atomic<size_t> working_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::condition_variable stepped_;  ///< Apart from `changed_`, whose waiters need not wake for each frame.
  std::atomic<bool> stopping_ = false;
  std::exception_ptr failure_;
  std::deque<Event> arrivals_;
  std::deque<Event> waiting_events_;

  std::mutex callback_mutex_;
  std::mutex join_mutex_;
  std::vector<std::jthread> threads_;
};

}  // namespace l1face
