#include "samples/cli/live_window.h"

#include <fmt/chrono.h>
#include <l1face/collection.h>
#include <l1face/scan.h>

#include <map>

#include "render/window/viewer.h"
#include "samples/cli/console.h"
#include "samples/cli/interrupt.h"

namespace l1face::cli {
namespace {

constexpr size_t kArrivalsShown = 16;
/// A long history takes too long to ask for every frame.
constexpr std::chrono::milliseconds kArrivalsInterval{250};

std::tm local_time(std::chrono::system_clock::time_point time) {
  const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
  std::tm parts{};
  localtime_r(&seconds, &parts);
  return parts;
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

render::Source source_of(const SourceSnapshot& snapshot, const CameraOptions& camera) {
  render::Source source{.label = printable(snapshot.title),
                        .state = state_of(snapshot.status.state),
                        .problem = snapshot.status.message,
                        .advice = snapshot.status.advice,
                        .zones = camera.zones,
                        .statistics = statistics_of(snapshot.stats)};
  if (!snapshot.frame) return source;
  const FrameResult& result = snapshot.frame->result;
  source.frame = {snapshot.frame, &snapshot.frame->image};
  source.time = result.time;
  source.masks = result.masks;
  for (const TrackedFace& face : result.faces)
    source.faces.push_back({face.track, face.box, face.name, face.unknown, face.score});
  return source;
}

/// The history's latest visits, and their faces.
class Arrivals {
 public:
  explicit Arrivals(const History& history) : history_(history) {}

  const std::vector<render::Arrival>& latest() {
    if (const auto now = std::chrono::steady_clock::now(); now >= next_look_) {
      next_look_ = now + kArrivalsInterval;
      look();
    }
    return latest_;
  }

  std::shared_ptr<const Image> portrait(int64_t visit) { return portraits_[visit].picture; }

 private:
  struct Portrait {
    std::shared_ptr<const Image> picture;
    bool is_final = false;  ///< A better face may come for as long as they stay.
  };

  void look() {
    latest_.clear();
    std::map<int64_t, Portrait> kept;
    for (const Visit& visit : history_.visits({.limit = kArrivalsShown}).items) {
      latest_.push_back({visit.id, visit.name, visit.unknown, time_or_day(visit.arrived)});
      Portrait& portrait = kept[visit.id] = portraits_[visit.id];
      if (!portrait.picture || (visit.left && !portrait.is_final))
        portrait = {best_face(visit.id), visit.left.has_value()};
    }
    portraits_ = std::move(kept);
  }

  static std::string time_or_day(VisitTime time) {
    const bool is_recent = std::chrono::system_clock::now() - time < std::chrono::days(1);
    return is_recent ? fmt::format("{:%T}", local_time(time)) : fmt::format("{:%F}", local_time(time));
  }

  std::shared_ptr<const Image> best_face(int64_t visit) const {
    try {
      return std::make_shared<Image>(decode_photo(history_.picture(visit)));
    } catch (const Error&) {
      return nullptr;  // It has just been erased, or has no picture yet.
    }
  }

  const History& history_;
  std::chrono::steady_clock::time_point next_look_;
  std::vector<render::Arrival> latest_;
  std::map<int64_t, Portrait> portraits_;
};

render::Scene scene_of(const Watch& cameras, Arrivals& arrivals) {
  render::Scene scene{.arrivals = arrivals.latest(), .false_alarm = cameras.false_alarm(), .paused = cameras.paused()};
  for (size_t i = 0; i < cameras.source_count(); ++i)
    scene.sources.push_back(source_of(cameras.snapshot(i), cameras.camera(i)));
  return scene;
}

/// The scene as it was while its frames were new.
render::Scene last_scene_of(const Watch& cameras, Arrivals& arrivals) {
  render::Scene scene = scene_of(cameras, arrivals);
  for (render::Source& source : scene.sources) {
    if (source.frame && source.state == render::Source::State::ended) source.state = render::Source::State::live;
  }
  return scene;
}

class WatchControls final : public render::Controls {
 public:
  WatchControls(Watch& cameras, History& history, Arrivals& arrivals)
      : cameras_(cameras), history_(history), arrivals_(arrivals) {}

  std::shared_ptr<const Image> portrait(const std::string& name) override {
    if (const int64_t revision = gallery_.revision(); std::exchange(revision_, revision) != revision)
      portraits_.clear();
    const auto [entry, is_new] = portraits_.try_emplace(name);
    if (is_new) entry->second = first_picture(name);
    return entry->second;
  }

  std::shared_ptr<const Image> portrait(render::VisitId visit) override { return arrivals_.portrait(visit.visit); }

  std::vector<std::string> names_with(const std::string& text, size_t most) override {
    std::vector<std::string> names;
    for (const Profile& person : people_.profiles(Shelf::people, text, {.limit = most}).items)
      names.push_back(person.label());
    return names;
  }

  std::string enrol(render::Enrollee who, const std::string& name) override {
    try {
      const auto* face = std::get_if<render::FaceId>(&who);
      const Enrolment done = face != nullptr
                                 ? cameras_.enroll(face->source, face->track, name, {.warn = warn})
                                 : history_.enroll(std::get<render::VisitId>(who).visit, name, {.warn = warn});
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
  History& history_;
  Arrivals& arrivals_;
  const Gallery& gallery_ = history_.gallery();
  const Collection people_{gallery_};
  int64_t revision_ = 0;
  std::map<std::string, std::shared_ptr<const Image>> portraits_;
};

render::RendererChoice renderer_named(const std::string& name) {
  if (name == "cuda") return render::RendererChoice::cuda;
  return name == "gl" ? render::RendererChoice::gl : render::RendererChoice::automatic;
}

}  // namespace

Exit run_live_window(Watch& cameras, History& history, const WindowOptions& options) {
  Arrivals arrivals(history);
  WatchControls controls(cameras, history, arrivals);
  render::Viewer viewer({renderer_named(options.renderer), options.blur_unknown}, controls);
  while (!viewer.closed() && !interrupted() && !cameras.ended()) viewer.show(scene_of(cameras, arrivals));
  if (!options.screenshot.empty())
    save_screenshot(options.screenshot, viewer.capture(last_scene_of(cameras, arrivals)).view(),
                    options.screenshot_kind());
  return Exit::done;
}

}  // namespace l1face::cli
