#include "engine/jobs/live/live_worker.h"

#include <algorithm>

namespace l1face {
namespace {

constexpr double kStatsSeconds = 1;
constexpr double kFirstStatsSeconds = 0.2;

double seconds_since(std::chrono::steady_clock::time_point moment) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - moment).count();
}

}  // namespace

LiveWorker::LiveWorker(size_t index, const SourceAddress& address, const FaceModels& models,
                       const PipelineOptions& options, std::shared_ptr<const Roster> roster)
    : title_(address.title),
      source_(address),
      presence_(index),
      applied_{std::move(roster), options.false_alarm},
      pipeline_(models, applied_.roster, options, [this](const FrameResult& result) { result_ = result; }),
      snapshot_{.title = title_} {}

SourceSnapshot LiveWorker::snapshot() const {
  const std::lock_guard lock(snapshot_mutex_);
  return snapshot_;
}

std::vector<FaceView> LiveWorker::best_views(int64_t track) const {
  const std::lock_guard lock(pipeline_mutex_);
  return pipeline_.best_views(track);
}

void LiveWorker::reject_name(int64_t track) {
  const std::lock_guard lock(pipeline_mutex_);
  pipeline_.reject_name(track);
}

LiveWorker::News LiveWorker::step(const std::function<Settings()>& settings) {
  News news;
  if (const std::optional<SourceFrame> frame = source_.newest()) {
    if (const Settings wanted = settings(); !wanted.paused) {
      const auto clock = std::chrono::system_clock::now() - (Clock::now() - frame->arrived);
      news.frame = recognise(*frame, wanted);
      news.events = presence_.update(news.frame->result, clock);
      publish(news.frame, *frame);
    }
  }
  if (SourceStatus status = source_.status(); status != status_) {
    news.status = status_ = std::move(status);
    const std::lock_guard lock(snapshot_mutex_);
    snapshot_.status = status_;
  }
  if (status_.state != SourceState::running) std::ranges::move(presence_.clear(), std::back_inserter(news.events));
  update_stats();
  return news;
}

LiveWorker::News LiveWorker::finish() {
  source_.stop();
  return {.events = presence_.clear()};
}

std::shared_ptr<const LiveFrame> LiveWorker::recognise(const SourceFrame& frame, const Settings& settings) {
  const Clock::time_point decoded = Clock::now();
  Image pixels(frame.image);
  const std::lock_guard lock(pipeline_mutex_);
  pipeline_.set_roster(settings.roster);
  if (settings.false_alarm != applied_.false_alarm) pipeline_.set_false_alarm(settings.false_alarm);
  applied_ = settings;
  pipeline_.push(frame.image, frame.time);
  times_ = pipeline_.times();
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
  stats.decode_seconds = tally_.decode_seconds / frames;
  stats.delay = tally_.delay / frames;
  for (size_t i = 0; i < stats.stage_seconds.size(); ++i) {
    stats.stage_seconds[i] = (times_.stages[i].seconds - before.stages[i].seconds) / frames;
  }
  const double matching = times_[Stage::match].seconds - before[Stage::match].seconds;
  if (matching > 0) stats.compares_per_second = static_cast<double>(times_.compares - before.compares) / matching;
  tally_ = {.times_before = times_};
}

}  // namespace l1face
