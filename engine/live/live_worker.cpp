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

/// One that touches an edge goes on beyond it, where the centre of a face that is cut off may be.
std::vector<Box> in_pixels(std::span<const Box> zones, const ImageView& picture) {
  constexpr float kEdge = 0.001F;
  const auto place = [](float share, int size) {
    return static_cast<float>(size) * (share < kEdge ? -1 : share > 1 - kEdge ? 2 : share);
  };
  std::vector<Box> boxes;
  for (const Box& zone : zones) {
    const Point corner{place(zone.x, picture.width), place(zone.y, picture.height)};
    boxes.push_back({corner.x, corner.y, place(zone.right(), picture.width) - corner.x,
                     place(zone.bottom(), picture.height) - corner.y});
  }
  return boxes;
}

}  // namespace

LiveWorker::LiveWorker(const SourceAddress& address, const CameraOptions& camera, const FaceModels& models,
                       const WatchOptions& options, std::shared_ptr<const Roster> roster, std::atomic<int64_t>& visits,
                       VisitLog* log)
    : title_(address.title),
      zones_(camera.zones),
      source_(with_settings(address, camera)),
      false_alarm_(options.naming.false_alarm),
      stream_(models, std::move(roster), options.naming,
              {.min_face = options.min_face,
               .hindsight = 0,
               .find_possible_faces = options.for_hiding,
               .find_turned_away = true,
               .keep_views = options.for_enrolling || log != nullptr},
              [this](FrameResult result) { result_ = std::move(result); }),
      presence_(address.title, visits, camera.leave_after),
      snapshot_{.title = title_} {
  if (log != nullptr) recorder_.emplace(*log, stream_, presence_);
}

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
  has_new_rejection_ = true;
  const auto face = std::ranges::find(result_.faces, track, &TrackedFace::track);
  if (recorder_ && face != result_.faces.end()) recorder_->reject_name(*face);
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
  if (status_.state != SourceState::running) send_everyone_away(update);
  if (recorder_) update.events = recorder_->take_events(false);
  update_stats();
  return update;
}

LiveWorker::Update LiveWorker::finish() {
  source_.stop();
  Update update;
  send_everyone_away(update);
  if (recorder_) update.events = recorder_->take_events(true);
  return update;
}

void LiveWorker::send_everyone_away(Update& update) {
  const std::lock_guard lock(pipeline_mutex_);
  std::ranges::move(presence_.clear(), std::back_inserter(update.events));
  if (recorder_) recorder_->record(std::exchange(update.events, {}));
}

// Returns whether names may have changed since the last call.
bool LiveWorker::adopt(const Settings& settings) {
  const size_t templates = settings.roster->size();
  const bool has_new_roster = roster_.lock() != settings.roster || templates_ != templates;
  const bool has_new_share = std::exchange(false_alarm_, settings.false_alarm) != settings.false_alarm;
  roster_ = settings.roster;
  templates_ = templates;
  stream_.set_roster(settings.roster);
  if (has_new_share) stream_.set_false_alarm(false_alarm_);
  return std::exchange(has_new_rejection_, false) || has_new_roster || has_new_share;
}

void LiveWorker::recognise(const SourceFrame& frame, const Settings& settings, Update& update) {
  const Clock::time_point decoded = Clock::now();
  const auto clock = std::chrono::system_clock::now() - (decoded - frame.arrived);
  const auto shown = std::make_shared<LiveFrame>(LiveFrame{Image(frame.image)});
  const std::lock_guard lock(pipeline_mutex_);
  adopt(settings);
  stream_.set_ignored(in_pixels(zones_, frame.image));
  stream_.pipeline().push(frame.image, frame.time);
  times_ = stream_.pipeline().times();
  update.events = presence_.update(result_, clock, stream_.turned_away());
  if (recorder_) {
    recorder_->record(std::exchange(update.events, {}), result_.faces, clock);
    for (const TrackedFace& face : result_.faces) {
      if (const int64_t id = recorder_->id_of(face); id != 0) shown->visits[face.track] = id;
    }
  }
  shown->result = result_;
  shown->delay = seconds_since(frame.arrived);
  shown->took = seconds_since(decoded);
  update.frame = shown;
}

void LiveWorker::name_paused_frame(const Settings& settings) {
  const std::shared_ptr<const LiveFrame> paused = snapshot().frame;
  const std::lock_guard lock(pipeline_mutex_);
  if (!paused || !adopt(settings)) return;
  stream_.name_again();
  const auto renamed = std::make_shared<LiveFrame>(*paused);
  renamed->result = result_;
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
