#include "engine/live/live_worker.h"

#include <algorithm>

namespace l1face {
namespace {

constexpr double kStatsSeconds = 1;
constexpr double kFirstStatsSeconds = 0.2;

double seconds_since(std::chrono::steady_clock::time_point moment) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - moment).count();
}

}  // namespace

LiveWorker::LiveWorker(const SourceAddress& address, const FaceModels& models, const WatchOptions& options,
                       std::shared_ptr<const Roster> roster, std::atomic<int64_t>& visits)
    : title_(address.title),
      source_(address),
      presence_(address.title, visits),
      false_alarm_(options.naming.false_alarm),
      stream_(models, std::move(roster), options.naming,
              {.min_face = options.min_face,
               .hindsight = 0,
               .find_possible_faces = options.for_hiding,
               .find_turned_away = true,
               .keep_views = options.for_enrolling},
              [this](FrameResult result) { result_ = std::move(result); }),
      snapshot_{.title = title_} {}

SourceSnapshot LiveWorker::snapshot() const {
  const std::lock_guard lock(snapshot_mutex_);
  return snapshot_;
}

std::vector<FaceView> LiveWorker::best_views(int64_t track) {
  const std::lock_guard lock(pipeline_mutex_);
  return stream_.pipeline().best_views(track);
}

void LiveWorker::reject_name(int64_t track) {
  const std::lock_guard lock(pipeline_mutex_);
  stream_.reject_name(track);
}

void LiveWorker::take_frame(const std::function<Settings()>& settings, Update& update) {
  const std::optional<SourceFrame> frame = source_.newest();
  if (!frame) return;
  const Settings wanted = settings();
  if (wanted.paused) return;
  const auto clock = std::chrono::system_clock::now() - (Clock::now() - frame->arrived);
  update.frame = recognise(*frame, wanted);
  update.events = presence_.update(update.frame->result, clock, stream_.turned_away());
  publish(update.frame, *frame);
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
  if (status_.state != SourceState::running) std::ranges::move(presence_.clear(), std::back_inserter(update.events));
  update_stats();
  return update;
}

LiveWorker::Update LiveWorker::finish() {
  source_.stop();
  return {.events = presence_.clear()};
}

std::shared_ptr<const LiveFrame> LiveWorker::recognise(const SourceFrame& frame, const Settings& settings) {
  const Clock::time_point decoded = Clock::now();
  Image pixels(frame.image);
  const std::lock_guard lock(pipeline_mutex_);
  stream_.set_roster(settings.roster);
  if (std::exchange(false_alarm_, settings.false_alarm) != settings.false_alarm) stream_.set_false_alarm(false_alarm_);
  stream_.pipeline().push(frame.image, frame.time);
  times_ = stream_.pipeline().times();
  return std::make_shared<LiveFrame>(
      LiveFrame{std::move(pixels), std::move(result_), seconds_since(frame.arrived), seconds_since(decoded)});
}

void LiveWorker::publish(std::shared_ptr<const LiveFrame> frame, const SourceFrame& origin) {
  ++tally_.frames;
  tally_.decode_seconds += origin.decode_seconds;
  tally_.delay += frame->delay;
  const std::lock_guard lock(snapshot_mutex_);
  snapshot_.frame.swap(frame);
  ++snapshot_.serial;
  snapshot_.stats.dropped_frames += origin.dropped;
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
