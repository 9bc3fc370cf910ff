#include "samples/cli/live_window.h"

#include <fmt/chrono.h>
#include <l1face/scan.h>

#include <map>

#include "render/window/viewer.h"
#include "samples/cli/console.h"
#include "samples/cli/interrupt.h"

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
  for (const auto& [stage, seconds] : stats.stages) shown.stages.push_back({stage, 1000 * seconds});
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

render::Scene scene_of(const Watch& cameras) {
  render::Scene scene{.false_alarm = cameras.false_alarm(), .paused = cameras.paused()};
  for (size_t i = 0; i < cameras.source_count(); ++i) scene.sources.push_back(source_of(cameras.snapshot(i)));
  for (const Event& event : cameras.recent_arrivals())
    scene.arrivals.push_back({event.name, event.unknown, fmt::format("{:%T}", local_time(event.clock))});
  return scene;
}

/// The scene as it was while its frames were new.
render::Scene last_scene_of(const Watch& cameras) {
  render::Scene scene = scene_of(cameras);
  for (render::Source& source : scene.sources) {
    if (source.frame && source.state == render::Source::State::ended) source.state = render::Source::State::live;
  }
  return scene;
}

class WatchControls final : public render::Controls {
 public:
  WatchControls(Watch& cameras, const Gallery& gallery) : cameras_(cameras), gallery_(gallery) {}

  std::shared_ptr<const Image> portrait(const std::string& name) override {
    if (const int64_t revision = gallery_.revision(); std::exchange(revision_, revision) != revision)
      portraits_.clear();
    const auto [entry, is_new] = portraits_.try_emplace(name);
    if (is_new) entry->second = first_picture(name);
    return entry->second;
  }

  std::string enrol(render::FaceId face, const std::string& name) override {
    try {
      const Enrolment done = cameras_.enroll(face.source, face.track, name, {.warn = warn});
      if (done.added == 0) return done.name + " is enrolled from these views already.";
      return fmt::format("Enrolled {} from {}.", done.name, counted(done.added, "view"));
    } catch (const Error& error) {
      throw Error(error.code(), fmt::format("Not enrolled: {}.", error.what()));
    }
  }

  void reject_name(render::FaceId face) override { cameras_.reject_name(face.source, face.track); }
  void set_false_alarm(float share) override { cameras_.set_false_alarm(share); }
  void set_paused(bool paused) override { cameras_.set_paused(paused); }

  std::string save_screenshot(const Image& picture) override {
    const std::string stem = fmt::format("l1face-{:%Y%m%d-%H%M%S}", local_time(std::chrono::system_clock::now()));
    std::string file = stem + ".png";
    std::error_code unreadable;  // Writing will say so.
    for (int copy = 2; std::filesystem::exists(file, unreadable); ++copy) file = fmt::format("{}-{}.png", stem, copy);
    save_photo(file, picture.view());
    note("Saved " + file);
    return file;
  }

 private:
  std::shared_ptr<const Image> first_picture(const std::string& name) const {
    try {
      for (const PersonTemplate& face : gallery_.templates(name)) {
        if (!face.jpeg.empty()) return std::make_shared<Image>(decode_photo(face.jpeg));
      }
    } catch (const Error&) {
      return nullptr;  // They were just forgotten, or the watch reports what is wrong with the gallery.
    }
    return nullptr;
  }

  Watch& cameras_;
  const Gallery& gallery_;
  int64_t revision_ = 0;
  std::map<std::string, std::shared_ptr<const Image>> portraits_;
};

render::RendererChoice renderer_named(const std::string& name) {
  if (name == "cuda") return render::RendererChoice::cuda;
  return name == "gl" ? render::RendererChoice::gl : render::RendererChoice::automatic;
}

}  // namespace

Exit run_live_window(Watch& cameras, const Gallery& gallery, const WindowOptions& options) {
  WatchControls controls(cameras, gallery);
  render::Viewer viewer({renderer_named(options.renderer), options.blur_unknown}, controls);
  while (!viewer.closed() && !interrupted() && !cameras.ended()) viewer.show(scene_of(cameras));
  if (!options.screenshot.empty()) save_photo(options.screenshot, viewer.capture(last_scene_of(cameras)).view());
  return Exit::done;
}

}  // namespace l1face::cli
