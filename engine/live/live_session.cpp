#include "engine/live/live_session.h"

#include <fmt/format.h>

namespace l1face {
namespace {

/// How soon another program's enrolment shows. Each look costs a system call.
constexpr std::chrono::milliseconds kGalleryInterval{250};
constexpr size_t kRecentArrivals = 50;
/// Bounds the memory when nobody takes the events. The oldest go first.
constexpr size_t kMostWaitingEvents = 10'000;
/// A day. A visit that never ends would never expire either.
constexpr double kLongestLeaveAfter = 86'400;
constexpr double kShortestLeaveAfter = 0.1;

WatchOptions with_every_camera(WatchOptions options, size_t sources) {
  if (options.cameras.empty()) options.cameras.resize(sources);
  if (options.cameras.size() != sources) {
    throw Error(Errc::invalid_argument,
                fmt::format("got options for {} cameras, but {} sources", options.cameras.size(), sources));
  }
  for (const CameraOptions& camera : options.cameras) {
    camera.check();
    if (!camera.name.empty() && std::ranges::count(options.cameras, camera.name, &CameraOptions::name) > 1)
      throw Error(Errc::invalid_argument, "two cameras are called " + camera.name);
  }
  return options;
}

}  // namespace

void CameraOptions::check() const {
  if (!name.empty()) canonical_name(name);
  constexpr float kWhole = 1.0001F;  // 0.7 + 0.3 may be rounded up.
  for (const Box& zone : zones) {
    if (zone.x >= 0 && zone.y >= 0 && zone.width > 0 && zone.height > 0 && zone.right() <= kWhole &&
        zone.bottom() <= kWhole)
      continue;
    throw Error(Errc::invalid_argument,
                "a zone is x, y, width and height in shares of the picture, and must lie between 0 and 1");
  }
  if (leave_after >= kShortestLeaveAfter && leave_after <= kLongestLeaveAfter) return;
  throw Error(Errc::invalid_argument,
              fmt::format("the leave time must be from {} to {} seconds", kShortestLeaveAfter, kLongestLeaveAfter));
}

LiveSession::LiveSession(const FaceModels& models, WatchedGallery& gallery, const std::vector<SourceAddress>& sources,
                         WatchOptions options, VisitLog& log)
    : options_(with_every_camera(std::move(options), sources.size())),
      gallery_(gallery),
      log_(log),
      false_alarm_(options_.naming.false_alarm),
      working_(sources.size()) {
  if (sources.empty()) throw Error(Errc::invalid_argument, "watching needs a source");
  log.require_writable();
  gallery_.refresh();
  for (const SourceAddress& address : sources)
    workers_.emplace_back(address, options_.cameras[workers_.size()], models, options_, gallery_.roster(), log);
  if (options_.needs_open_source) open_sources();
  try {
    for (LiveWorker& worker : workers_) threads_.emplace_back([this, &worker] { work(worker); });
    threads_.emplace_back([this] { guarded([&] { watch_gallery(); }); });
  } catch (...) {
    stop();
    throw;
  }
}

LiveSession::~LiveSession() { stop(); }

// A source that cannot be opened is tried again by its own worker, which reports why, while the others run.
void LiveSession::open_sources() {
  std::vector<std::exception_ptr> failures;
  for (LiveWorker& worker : workers_) {
    try {
      worker.source().open();
    } catch (const Error&) {
      failures.push_back(std::current_exception());
    }
  }
  if (failures.size() == workers_.size()) std::rethrow_exception(failures.front());
}

LiveWorker& LiveSession::worker(size_t source) {
  if (source >= workers_.size()) throw Error(Errc::invalid_argument, fmt::format("there is no source {}", source));
  return workers_[source];
}

SourceSnapshot LiveSession::next_snapshot(size_t source, int64_t serial, std::chrono::duration<double> patience) {
  const LiveWorker& watched = worker(source);
  std::unique_lock lock(mutex_);
  stepped_.wait_for(lock, patience, [&] { return stopping_ || watched.snapshot().serial > serial; });
  return watched.snapshot();
}

std::optional<Event> LiveSession::next_event(std::optional<std::chrono::duration<double>> patience) {
  std::unique_lock lock(mutex_);
  const auto is_ready = [&] { return !waiting_events_.empty() || ended(); };
  if (patience) {
    changed_.wait_for(lock, *patience, is_ready);
  } else {
    changed_.wait(lock, is_ready);
  }
  if (waiting_events_.empty()) return std::nullopt;
  Event event = std::move(waiting_events_.front());
  waiting_events_.pop_front();
  return event;
}

std::vector<Event> LiveSession::recent_arrivals() const {
  const std::lock_guard lock(mutex_);
  return {arrivals_.begin(), arrivals_.end()};
}

std::optional<float> LiveSession::false_alarm() const {
  if (options_.naming.threshold) return std::nullopt;
  return false_alarm_;
}

void LiveSession::set_false_alarm(float share) {
  NamingOptions{share}.check();
  false_alarm_ = share;
  log_.set_false_alarm(share);
}

void LiveSession::set_paused(bool paused) {
  paused_ = paused;
  for (LiveWorker& worker : workers_) worker.source().set_paused(paused);
}

std::exception_ptr LiveSession::stop() {
  request_stop();
  const std::lock_guard joining(join_mutex_);
  threads_.clear();
  return std::exchange(failure_, nullptr);
}

void LiveSession::request_stop() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  changed_.notify_all();
  stepped_.notify_all();
}

// A worker deals with its own source's errors. What reaches here, such as a closed output, concerns them all.
void LiveSession::guarded(const std::function<void()>& task) {
  try {
    task();
  } catch (...) {
    request_stop();
    const std::lock_guard lock(mutex_);
    if (!failure_) failure_ = std::current_exception();
  }
}

void LiveSession::work(LiveWorker& worker) {
  guarded([&] {
    const auto settings = [&] { return LiveWorker::Settings{gallery_.roster(), false_alarm_, paused_}; };
    for (int64_t frames = 0; !stopping_ && (options_.max_frames == 0 || frames < options_.max_frames);) {
      const LiveWorker::Update update = worker.step(settings);
      report(worker.title(), update);
      if (update.frame) ++frames;
      if (update.status && update.status->state == SourceState::ended) break;
    }
  });
  guarded([&] { report(worker.title(), worker.finish()); });
  const std::lock_guard lock(mutex_);
  --working_;
  changed_.notify_all();
}

void LiveSession::report(const std::string& title, const LiveWorker::Update& update) {
  {
    const std::lock_guard lock(mutex_);
    stepped_.notify_all();
  }
  for (const Event& event : update.events) {
    const std::lock_guard lock(mutex_);
    if (event.kind == Event::Kind::arrive) arrivals_.push_front(event);
    if (arrivals_.size() > kRecentArrivals) arrivals_.pop_back();
    if (!options_.on_event) waiting_events_.push_back(event);
    if (waiting_events_.size() > kMostWaitingEvents) waiting_events_.pop_front();
    changed_.notify_all();
  }
  const std::lock_guard lock(callback_mutex_);
  if (update.status && options_.on_status) {
    options_.on_status(title, *update.status);
  } else if (update.status && !update.status->message.empty() && options_.warn) {
    options_.warn(title + ": " + update.status->line());
  }
  if (update.frame && options_.on_frame) options_.on_frame(title, *update.frame);
  for (const Event& event : update.events) {
    if (options_.on_event) options_.on_event(event);
  }
}

void LiveSession::watch_gallery() {
  const auto waits_it_out = [&] {
    std::unique_lock lock(mutex_);
    return !changed_.wait_for(lock, kGalleryInterval, [&] { return stopping_.load(); });
  };
  std::optional<std::string> complaint;
  while (waits_it_out()) {
    try {
      gallery_.refresh();
      complaint.reset();
    } catch (const Error& error) {
      if (std::exchange(complaint, error.what()) == error.what() || !options_.warn) continue;
      const std::lock_guard lock(callback_mutex_);
      options_.warn(*complaint + "; going on with the people known so far");
    }
  }
}

}  // namespace l1face
