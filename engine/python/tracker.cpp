#include <l1face/tracker.h>
#include <pybind11/stl.h>

#include "engine/python/arrays.h"

namespace l1face::python {
namespace {

using py::literals::operator""_a;

constexpr const char* kTrackerDoc = R"(Follows boxes from frame to frame, whatever they hold.

`fps` is how many times a second of footage update() is called. A detection that scores less than `start_score` may
continue a track, but starts none. A track waits `lost_seconds` for its object to come back.)";

constexpr const char* kUpdateDoc =
    R"(Takes the next frame's detections, and returns the tracks seen in it, oldest first.

`boxes` has a row of x, y, width and height for each of `scores`. Call it for empty frames too, so that time passes.
If a box has no area or a number is not finite, raises ValueError and changes nothing.)";

// This keeps the GIL, which is all that guards a Tracker from other threads.
std::vector<Track> update(Tracker& tracker, const ArrayLike& boxes, const ArrayLike& scores) {
  const Array<const float> rows = as_rows(boxes, 4, "boxes");
  std::vector<Box> unpacked;
  for (auto row = rows.values; !row.empty(); row = row.subspan(4)) unpacked.push_back({row[0], row[1], row[2], row[3]});
  const auto& tracks = tracker.update(unpacked, as_reals(scores, "scores").values);
  return {tracks.begin(), tracks.end()};
}

std::tuple<float, float, float, float> box_of(const Track& track) {
  return {track.box.x, track.box.y, track.box.width, track.box.height};
}

py::str track_repr(const Track& track) {
  return py::str("<l1face.Track {} at ({:.1f}, {:.1f}, {:.1f}, {:.1f})>").format(track.id, *py::cast(box_of(track)));
}

}  // namespace

void bind_tracker(py::module_& module) {
  py::class_<Track> track(module, "Track", "An object in one frame, as Tracker.update() returns it.");
  track.def_readonly("id", &Track::id, "Counted from 1, and never used twice.")
      .def_property_readonly("box", box_of, "The smoothed (x, y, width, height).")
      .def_readonly("detection", &Track::detection, "Which of this frame's boxes it took.")
      .def("__repr__", track_repr);

  const TrackerOptions defaults;
  py::class_<Tracker> tracker(module, "Tracker", kTrackerDoc);
  tracker
      .def(py::init([](double fps, float start_score, double lost_seconds) {
             return Tracker({.fps = fps, .start_score = start_score, .lost_seconds = lost_seconds});
           }),
           "fps"_a = defaults.fps, py::kw_only(), "start_score"_a = defaults.start_score,
           "lost_seconds"_a = defaults.lost_seconds)
      .def("update", update, "boxes"_a, "scores"_a, kUpdateDoc);
}

}  // namespace l1face::python
