#include "samples/cli/live_window.h"

#include <fmt/chrono.h>

#include <map>

#include "render/viewer.h"
#include "samples/cli/console.h"
#include "samples/cli/interrupt.h"
#include "samples/cli/screenshot.h"

namespace l1face::cli {
namespace {

std::tm local_time(std::chrono::system_clock::time_point time) {
  return fmt::localtime(std::chrono::system_clock::to_time_t(time));
}

render::Source::State state_of(SourceState state) {
  using State = render::Source::State;
  constexpr std::array kStates{State::connecting, State::live, State::stalled, State::retrying, State::ended};
  static_assert(kStates.size() == kSourceStateNames.size());
  return kStates[static_cast<size_t>(state)];
}

render::Statistics statistics_of(const SourceStats& stats) {
  render::Statistics shown{stats.frames_per_second, stats.compares_per_second, stats.dropped_frames};
  shown.stages.push_back({"decode", 1000 * stats.decode_seconds});
  for (size_t i = 0; i < kStageNames.size(); ++i)
    shown.stages.push_back({kStageNames[i], 1000 * stats.stage_seconds[i]});
  return shown;
}

render::Source source_of(const SourceSnapshot& snapshot) {
  render::Source source{.label = printable(snapshot.title),
                        .state = state_of(snapshot.status.state),
                        .problem = snapshot.status.message,
                        .advice = snapshot.status.advice,
                        .statistics = statistics_of(snapshot.stats)};
  if (!snapshot.frame) return source;
  const FrameResult& result = snapshot.frame->result;
  source.frame = {snapshot.frame, &snapshot.frame->image};
  source.time = result.time;
  source.glimpses = result.glimpses;
  for (const TrackedFace& face : result.faces)
    source.faces.push_back({face.track, face.box, face.name, face.unknown, face.score});
  return source;
}

render::Scene scene_of(const LiveSession& session) {
  render::Scene scene{.false_alarm = session.false_alarm(), .paused = session.paused()};
  for (size_t i = 0; i < session.source_count(); ++i) scene.sources.push_back(source_of(session.snapshot(i)));
  for (const PresenceEvent& event : session.recent_arrivals())
    scene.arrivals.push_back({event.name, event.unknown, fmt::format("{:%T}", local_time(event.clock))});
  return scene;
}

/// The scene as it was while its frames were new.
render::Scene last_scene_of(const LiveSession& session) {
  render::Scene scene = scene_of(session);
  for (render::Source& source : scene.sources) {
    if (source.frame && source.state == render::Source::State::ended) source.state = render::Source::State::live;
  }
  return scene;
}

class SessionControls final : public render::Controls {
 public:
  explicit SessionControls(LiveSession& session) : session_(session) {}

  std::shared_ptr<const Image> portrait(const std::string& name) override {
    if (const int64_t serial = session_.gallery_serial(); std::exchange(serial_, serial) != serial) portraits_.clear();
    const auto [entry, is_new] = portraits_.try_emplace(name);
    if (!is_new) return entry->second;
    try {
      if (auto picture = session_.enrolled_picture(name)) entry->second = std::make_shared<Image>(std::move(*picture));
    } catch (const Error& error) {
      warn(error.what());
    }
    return entry->second;
  }

  std::string enrol(render::FaceId face, const std::string& name) override {
    const EnrolOutcome outcome = session_.enrol(face.source, face.track, name);
    if (!outcome.enrolled) throw Error(Errc::invalid_argument, outcome.message);
    return outcome.message;
  }

  void reject_name(render::FaceId face) override { session_.reject_name(face.source, face.track); }
  void set_false_alarm(float share) override { session_.set_false_alarm(share); }
  void set_paused(bool paused) override { session_.set_paused(paused); }

  std::string save_screenshot(const Image& picture) override {
    const std::string stem = fmt::format("l1face-{:%Y%m%d-%H%M%S}", local_time(std::chrono::system_clock::now()));
    std::string file = stem + ".png";
    std::error_code unreadable;  // Writing will say so.
    for (int copy = 2; std::filesystem::exists(file, unreadable); ++copy) file = fmt::format("{}-{}.png", stem, copy);
    write_screenshot(file, picture);
    note("Saved " + file);
    return file;
  }

 private:
  LiveSession& session_;
  int64_t serial_ = 0;
  std::map<std::string, std::shared_ptr<const Image>> portraits_;
};

render::RendererChoice renderer_named(const std::string& name) {
  if (name == "cuda") return render::RendererChoice::cuda;
  return name == "gl" ? render::RendererChoice::gl : render::RendererChoice::automatic;
}

}  // namespace

Exit run_live_window(LiveSession& session, const WindowOptions& options) {
  SessionControls controls(session);
  render::Viewer viewer({renderer_named(options.renderer), options.blur_unknown}, controls);
  while (!viewer.closed() && !interrupted() && !session.ended()) viewer.show(scene_of(session));
  if (!options.screenshot.empty()) write_screenshot(options.screenshot, viewer.capture(last_scene_of(session)));
  return Exit::done;
}

}  // namespace l1face::cli
