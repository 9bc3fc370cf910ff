#include "engine/live/live_worker.h"

#include <algorithm>

namespace l1face {
namespace {

constexpr double kStatsSeconds = 1;
constexpr double kFirstStatsSeconds = 0.2;

double seconds_since(std::chrono::steady_clock::time_point moment) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - moment).count();
}

SourceAddress with_settings(SourceAddress address, const CameraOptions& camera) {
  address.trusts_any_certificate = camera.trusts_any_certificate;
  return address;
}

}  // namespace

LiveWorker::LiveWorker(const SourceAddress& address, const CameraOptions& camera, const FaceModels& models,
                       const WatchOptions& options, std::shared_ptr<const Roster> roster, VisitLog& log)
    : title_(address.title),
      source_(with_settings(address, camera)),
      lookout_(title_, camera.leave_after, models, options, std::move(roster), log),
      camera_(camera),
      snapshot_{.title = title_} {}

SourceSnapshot LiveWorker::snapshot() const {
  const std::lock_guard lock(snapshot_mutex_);
  return snapshot_;
}

std::vector<FaceView> LiveWorker::best_views(int64_t track) {
  const std::lock_guard lock(lookout_mutex_);
  return lookout_.best_views(track);
}

CameraOptions LiveWorker::camera() const {
  const std::lock_guard lock(snapshot_mutex_);
  return camera_;
}

void LiveWorker::set_zones(std::vector<Box> zones) {
  CameraOptions{.zones = zones}.check();
  const std::lock_guard lock(snapshot_mutex_);
  camera_.zones = std::move(zones);
}

void LiveWorker::take_frame(const std::function<Settings()>& settings, Update& update) {
  const std::optional<SourceFrame> frame = source_.newest();
  const Settings wanted = settings();
  if (wanted.paused) return name_paused_frame(wanted);
  if (!frame) return;
  recognise(*frame, wanted, update);
  ++tally_.frames;
  tally_.decode_seconds += frame->decode_seconds;
  tally_.delay += update.frame->delay;
  publish(update.frame, frame->dropped);
  frame_failure_.clear();
}

LiveWorker::Update LiveWorker::step(const std::function<Settings()>& settings) {
  Update update;
  try {
    take_frame(settings, update);
  } catch (const Error& error) {
    frame_failure_ = error.cause();
  }
  SourceStatus status = source_.status();
  if (!frame_failure_.empty() && status.state != SourceState::retrying)
    status = {status.state == SourceState::ended ? status.state : SourceState::stalled, frame_failure_};
  if (status != status_) {
    update.status = status_ = std::move(status);
    const std::lock_guard lock(snapshot_mutex_);
    snapshot_.status = status_;
  }
  // The last frames of a source that is lost still belong to the visits that were on.
  end_step(status_.state == SourceState::running || update.frame, false, update);
  update_stats();
  return update;
}

LiveWorker::Update LiveWorker::finish() {
  source_.stop();
  Update update;
  end_step(false, true, update);
  return update;
}

void LiveWorker::end_step(bool is_running, bool is_last, Update& update) {
  const std::lock_guard lock(lookout_mutex_);
  if (!is_running) lookout_.send_everyone_away();
  update.events = lookout_.take_events(is_last);
}

bool LiveWorker::adopt(const Settings& settings) {
  return lookout_.adopt({settings.roster, settings.false_alarm, camera().zones});
}

void LiveWorker::recognise(const SourceFrame& frame, const Settings& settings, Update& update) {
  const Clock::time_point decoded = Clock::now();
  const auto shown = std::make_shared<LiveFrame>(LiveFrame{Image(frame.image)});
  const std::lock_guard lock(lookout_mutex_);
  adopt(settings);
  lookout_.see(shown, frame.time, std::chrono::system_clock::now() - (Clock::now() - frame.arrived));
  times_ = lookout_.times();
  shown->delay = seconds_since(frame.arrived);
  shown->took = seconds_since(decoded);
  update.frame = shown;
}

void LiveWorker::name_paused_frame(const Settings& settings) {
  const std::shared_ptr<const LiveFrame> paused = snapshot().frame;
  const std::lock_guard lock(lookout_mutex_);
  if (!paused || !adopt(settings)) return;
  const auto renamed = std::make_shared<LiveFrame>(*paused);
  lookout_.name_again(*renamed);
  publish(renamed, 0);
}

void LiveWorker::publish(std::shared_ptr<const LiveFrame> frame, int64_t dropped) {
  const std::lock_guard lock(snapshot_mutex_);
  snapshot_.frame.swap(frame);
  ++snapshot_.serial;
  snapshot_.stats.dropped_frames += dropped;
}

void LiveWorker::update_stats() {
  const double elapsed = seconds_since(tally_.start);
  const std::lock_guard lock(snapshot_mutex_);
  SourceStats& stats = snapshot_.stats;
  if (elapsed < (stats.frames_per_second > 0 ? kStatsSeconds : kFirstStatsSeconds)) return;
  const double frames = std::max(tally_.frames, 1);
  const StageTimes& before = tally_.times_before;
  stats.frames_per_second = tally_.frames / elapsed;
  stats.delay = tally_.delay / frames;
  stats.stages = {{"decode", tally_.decode_seconds / frames}};
  for (size_t i = 0; i < kStageNames.size(); ++i)
    stats.stages.emplace_back(kStageNames[i], (times_.stages[i].seconds - before.stages[i].seconds) / frames);
  const double matching = times_[Stage::match].seconds - before[Stage::match].seconds;
  if (matching > 0) stats.compares_per_second = static_cast<double>(times_.compares - before.compares) / matching;
  tally_ = {.times_before = times_};
}

}  // namespace l1face
