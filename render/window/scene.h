// What the window shows, as plain values, and what it asks of whoever owns the streams.
#pragma once

#include <l1face/image.h>
#include <l1face/masks.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace l1face::render {

struct Face {
  int64_t track = 0;
  Box box;
  std::optional<std::string> name;
  int64_t unknown = 0;  ///< A stranger's label, or 0.
  float score = 0;
};

struct StageTime {
  std::string name;
  double milliseconds = 0;  ///< A frame.
};

struct Statistics {
  double frames_per_second = 0;
  double compares_per_second = 0;
  int64_t dropped_frames = 0;
  std::vector<StageTime> stages;
};

struct Source {
  enum class State { connecting, live, stalled, retrying, ended };

  std::string label;
  State state = State::connecting;
  std::string problem;  ///< Why it is not live.
  std::string advice;
  std::shared_ptr<const Image> frame;  ///< Null before the first. A new frame is a new pointer.
  double time = 0;                     ///< The frame's, in seconds.
  std::vector<Face> faces;
  Masks masks;
  std::vector<Box> zones;  ///< What is ignored, in shares of the picture.
  Statistics statistics;
};

struct Arrival {
  int64_t visit = 0;
  std::optional<std::string> name;
  int64_t unknown = 0;
  std::string clock;  ///< The time of day.
};

struct Scene {
  std::vector<Source> sources;
  std::vector<Arrival> arrivals;     ///< The latest first.
  std::optional<float> false_alarm;  ///< Empty if it cannot be set.
  bool paused = false;
};

/// A face in a Scene.
struct FaceId {
  size_t source = 0;
  int64_t track = 0;

  bool operator==(const FaceId&) const = default;
};

/// An arrival in a Scene.
struct VisitId {
  int64_t visit = 0;
};

using Enrollee = std::variant<FaceId, VisitId>;

/// The user's wishes. An Error from enrolling or from a screenshot is shown in the window, which goes on.
class Controls {
 public:
  virtual ~Controls() = default;
  /// The enrolled picture in any format, or null. A new picture is a new pointer.
  virtual std::shared_ptr<const Image> portrait(const std::string& name) = 0;
  /// The same for a visitor's best face.
  virtual std::shared_ptr<const Image> portrait(VisitId visit) = 0;
  /// Up to `most` enrolled names that hold `text`.
  virtual std::vector<std::string> names_with(const std::string& text, size_t most) = 0;
  /// Returns a sentence that says what was done.
  virtual std::string enrol(Enrollee who, const std::string& name) = 0;
  virtual void reject_name(FaceId face) = 0;
  virtual void set_false_alarm(float share) = 0;
  virtual void set_paused(bool paused) = 0;
  /// Returns where it was saved.
  virtual std::string save_screenshot(const Image& picture) = 0;
};

/// "Ada", "unknown 3" or "unknown".
inline std::string caption(const std::optional<std::string>& name, int64_t unknown) {
  return name.value_or(unknown > 0 ? "unknown " + std::to_string(unknown) : "unknown");
}

}  // namespace l1face::render
