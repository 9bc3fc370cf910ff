#include "engine/reports/report_boxes.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace l1face {
namespace {

/// How far a drawn box may be from the true one, in shares of its side. Less takes more points.
constexpr float kBoxTolerance = 0.06F;
/// Bounds the work for a face that stands still.
constexpr size_t kMostFramesAStep = 64;

bool is_on_the_way(const PathPoint& point, const PathPoint& from, const PathPoint& to) {
  const auto share = static_cast<float>((point.time - from.time) / (to.time - from.time));
  return std::ranges::all_of(std::array{&Box::x, &Box::y, &Box::width, &Box::height}, [&](auto field) {
    return std::abs(std::lerp(from.box.*field, to.box.*field, share) - point.box.*field) <=
           kBoxTolerance * point.box.side();
  });
}

class Path {
 public:
  explicit Path(const PathPoint& first) : corners_{first} { corners_.front().starts_path = true; }

  void add(const PathPoint& point) {
    const auto is_covered = [&](const PathPoint& passed) { return is_on_the_way(passed, corners_.back(), point); };
    if (passed_.size() == kMostFramesAStep || !std::ranges::all_of(passed_, is_covered)) {
      corners_.push_back(passed_.back());
      passed_.clear();
    }
    passed_.push_back(point);
  }

  /// The last box stays until `time`.
  void end(double time, std::vector<PathPoint>& points) {
    PathPoint last = passed_.empty() ? corners_.back() : passed_.back();
    if (time > last.time) add({last.subject, time, last.box});
    points.insert(points.end(), corners_.begin(), corners_.end());
    if (!passed_.empty()) points.push_back(passed_.back());
  }

 private:
  std::vector<PathPoint> corners_;
  std::vector<PathPoint> passed_;  ///< Since the last corner.
};

}  // namespace

std::vector<PathPoint> paths_in(const Findings& findings, size_t file,
                                const std::function<size_t(const TrackedFace&)>& subject_of) {
  std::vector<PathPoint> points;
  std::map<std::pair<int64_t, size_t>, Path> open;  // By track and subject.
  findings.replay(file, [&](const FrameResult& frame) {
    decltype(open) going_on;
    for (const TrackedFace& face : frame.faces) {
      const PathPoint point{subject_of(face), frame.time, face.box};
      if (auto path = open.extract({face.track, point.subject})) {
        going_on.insert(std::move(path)).position->second.add(point);
      } else {
        going_on.try_emplace({face.track, point.subject}, point);
      }
    }
    for (auto& [key, path] : std::exchange(open, std::move(going_on))) path.end(frame.time, points);
  });
  for (auto& [key, path] : open) path.end(findings.files[file].duration, points);
  return points;
}

}  // namespace l1face
