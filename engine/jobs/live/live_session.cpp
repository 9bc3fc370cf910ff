#include "engine/jobs/live/live_session.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <map>
#include <thread>

#include "engine/gallery/person_name.h"
#include "engine/jobs/live/live_gallery.h"
#include "engine/jobs/live/live_worker.h"
#include "engine/jobs/stored_faces.h"

namespace l1face {
namespace {

constexpr std::chrono::milliseconds kGalleryInterval{250};
constexpr size_t kRecentArrivals = 50;

}  // namespace

class LiveSession::State {
 public:
  State(const FaceModels& models, const std::filesystem::path& gallery_file, const std::vector<SourceAddress>& sources,
        LiveOptions given)
      : options(std::move(given)),
        gallery(gallery_file, embedder_of(models)),
        false_alarm(options.pipeline.false_alarm),
        working(sources.size()) {
    options.pipeline.hindsight = 0;
    std::map<std::string, int> uses;  // Two addresses may differ only in their secrets.
    for (SourceAddress address : sources) {
      if (const int use = ++uses[address.title]; use > 1) address.title += fmt::format(" ({})", use);
      workers.emplace_back(workers.size(), address, models, options.pipeline, gallery.roster());
    }
  }

  void start() {
    for (LiveWorker& worker : workers) threads_.emplace_back([this, &worker] { work(worker); });
    threads_.emplace_back([this] { guarded([&] { watch_gallery(); }); });
  }

  /// Returns what made the session fail, once.
  std::exception_ptr stop() {
    request_stop();
    const std::lock_guard joining(join_mutex_);
    threads_.clear();
    return std::exchange(failure_, nullptr);
  }

  std::vector<PresenceEvent> recent_arrivals() const {
    const std::lock_guard lock(mutex_);
    return {arrivals_.begin(), arrivals_.end()};
  }

  ~State() { stop(); }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  LiveOptions options;
  WatchedGallery gallery;
  std::deque<LiveWorker> workers;
  std::atomic<float> false_alarm;
  std::atomic<bool> paused = false;
  std::atomic<size_t> working;

 private:
  void request_stop() {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    stop_requested_.notify_all();
  }

  void guarded(const std::function<void()>& task) {
    try {
      task();
    } catch (...) {
      request_stop();
      const std::lock_guard lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
  }

  void work(LiveWorker& worker) {
    guarded([&] {
      const auto settings = [&] { return LiveWorker::Settings{gallery.roster(), false_alarm, paused}; };
      for (int64_t frames = 0; !stopping_ && (options.max_frames == 0 || frames < options.max_frames);) {
        const LiveWorker::News news = worker.step(settings);
        report(worker.title(), news);
        if (news.frame) ++frames;
        if (news.status && news.status->state == SourceState::ended) break;
      }
    });
    guarded([&] { report(worker.title(), worker.finish()); });
    --working;
  }

  void report(const std::string& title, const LiveWorker::News& news) {
    for (const PresenceEvent& event : news.events) {
      if (event.kind != PresenceEvent::Kind::arrive) continue;
      const std::lock_guard lock(mutex_);
      arrivals_.push_front(event);
      if (arrivals_.size() > kRecentArrivals) arrivals_.pop_back();
    }
    const std::lock_guard lock(callback_mutex_);
    if (news.status && options.on_status) options.on_status(title, *news.status);
    if (news.frame && options.on_frame) options.on_frame(title, *news.frame);
    for (const PresenceEvent& event : news.events) {
      if (options.on_presence) options.on_presence(title, event);
    }
  }

  bool wait_unless_stopped(std::chrono::milliseconds time) {
    std::unique_lock lock(mutex_);
    return !stop_requested_.wait_for(lock, time, [&] { return stopping_.load(); });
  }

  void watch_gallery() {
    std::string complaint;
    while (wait_unless_stopped(kGalleryInterval)) {
      try {
        gallery.refresh();
        complaint.clear();
      } catch (const Error& error) {
        if (std::exchange(complaint, error.what()) == error.what() || !options.warn) continue;
        const std::lock_guard lock(callback_mutex_);
        options.warn(complaint + "; going on with the people known so far");
      }
    }
  }

  mutable std::mutex mutex_;
  std::condition_variable stop_requested_;
  std::atomic<bool> stopping_ = false;
  std::exception_ptr failure_;
  std::deque<PresenceEvent> arrivals_;

  std::mutex callback_mutex_;
  std::mutex join_mutex_;
  std::vector<std::jthread> threads_;
};

LiveSession::LiveSession(const FaceModels& models, const std::filesystem::path& gallery_file,
                         const std::vector<SourceAddress>& sources, LiveOptions options)
    : state_(std::make_unique<State>(models, gallery_file, sources, std::move(options))) {
  state_->start();
}

LiveSession::~LiveSession() = default;

size_t LiveSession::source_count() const { return state_->workers.size(); }
SourceSnapshot LiveSession::snapshot(size_t source) const { return state_->workers.at(source).snapshot(); }
std::vector<PresenceEvent> LiveSession::recent_arrivals() const { return state_->recent_arrivals(); }

std::optional<Image> LiveSession::enrolled_picture(const std::string& name) const {
  try {
    return portrait_of(state_->gallery, name);
  } catch (const Error&) {
    return std::nullopt;  // The gallery's watcher reports what is wrong with it.
  }
}

int64_t LiveSession::gallery_serial() const { return state_->gallery.serial(); }

EnrolOutcome LiveSession::enrol(size_t source, int64_t track, std::string_view name) {
  try {
    const std::string person = canonical_name(name);
    const std::vector<FaceView> views = state_->workers.at(source).best_views(track);
    if (views.empty()) return {false, "Not enrolled: that face is no longer in view."};
    const size_t added = enroll_views(state_->gallery, person, views);
    if (added == 0) return {true, fmt::format("{} is enrolled from these views already.", person)};
    return {true, fmt::format("Enrolled {} from {} view{}.", person, added, added == 1 ? "" : "s")};
  } catch (const Error& error) {
    return {false, fmt::format("Not enrolled: {}.", error.what())};
  }
}

void LiveSession::reject_name(size_t source, int64_t track) { state_->workers.at(source).reject_name(track); }

std::optional<float> LiveSession::false_alarm() const {
  if (state_->options.pipeline.threshold) return std::nullopt;
  return state_->false_alarm;
}

void LiveSession::set_false_alarm(float share) {
  const bool is_share = share > 0 && share < 1;
  if (!is_share) throw Error(Errc::invalid_argument, "the false-alarm share must lie between 0 and 1");
  state_->false_alarm = share;
}

bool LiveSession::paused() const { return state_->paused; }

void LiveSession::set_paused(bool paused) {
  state_->paused = paused;
  for (LiveWorker& worker : state_->workers) worker.source().set_paused(paused);
}

bool LiveSession::ended() const { return state_->working == 0; }

void LiveSession::stop() {
  if (const std::exception_ptr failure = state_->stop()) std::rethrow_exception(failure);
}

}  // namespace l1face
