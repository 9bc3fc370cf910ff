#include <l1face/watch.h>

#include <mutex>
#include <tuple>

#include "engine/python/results.h"

namespace l1face::python {
namespace {

/// A Watch whose warnings wait to be fetched, since its threads must never need the GIL.
class QuietWatch {
 public:
  QuietWatch(const std::vector<std::string>& sources, const Gallery& gallery, WatchOptions options)
      : watch_(sources, gallery, with_warnings_kept(std::move(options))) {}

  Watch& watch() { return watch_; }

  std::vector<std::string> take_warnings() {
    const std::lock_guard lock(mutex_);
    return std::exchange(warnings_, {});
  }

 private:
  WatchOptions with_warnings_kept(WatchOptions options) {
    options.warn = [this](const std::string& line) {
      const std::lock_guard lock(mutex_);
      if (std::ranges::count(warnings_, line) == 0) warnings_.push_back(line);
    };
    return options;
  }

  std::mutex mutex_;
  std::vector<std::string> warnings_;
  Watch watch_;
};

/// A name, zones and a leave time.
using CameraTuple = std::tuple<std::string, std::vector<std::array<float, 4>>, double>;

CameraOptions camera_of(const CameraTuple& given) {
  const auto& [name, zones, leave_after] = given;
  CameraOptions camera{.name = name, .leave_after = leave_after};
  for (const auto& [x, y, width, height] : zones) camera.zones.push_back({x, y, width, height});
  return camera;
}

auto next_event(QuietWatch& cameras, double seconds) {
  const std::optional<Event> event = released([&] { return cameras.watch().next(seconds); });
  return event ? std::optional(as_result(*event)) : std::nullopt;
}

}  // namespace

void bind_watch(py::module_& module) {
  py::class_<QuietWatch>(module, "Watch")
      .def(py::init([](const std::vector<py::bytes>& given, const Gallery& gallery, const NamingOptions& naming,
                       std::optional<float> min_face, int64_t max_frames, const std::vector<CameraTuple>& cameras) {
        const std::vector<std::string> sources(given.begin(), given.end());
        WatchOptions options{.naming = naming, .min_face = min_face, .max_frames = max_frames};
        std::ranges::transform(cameras, std::back_inserter(options.cameras), camera_of);
        return released([&] { return std::make_unique<QuietWatch>(sources, gallery, options); });
      }))
      .def("next", next_event)
      .def("take_warnings", [](QuietWatch& cameras) { return as_list(cameras.take_warnings(), as_text); })
      .def("ended", [](QuietWatch& cameras) { return cameras.watch().ended(); })
      .def("stop", [](QuietWatch& cameras) { cameras.watch().stop(); }, WithoutGil());
}

}  // namespace l1face::python
