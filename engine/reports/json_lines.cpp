#include <fmt/chrono.h>
#include <l1face/json_lines.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace l1face {
namespace {

using Json = nlohmann::ordered_json;

double rounded(double value, double steps_per_unit) { return std::round(value * steps_per_unit) / steps_per_unit; }
double pixels(float value) { return rounded(value, 10); }

Json box_json(const Box& box) { return {pixels(box.x), pixels(box.y), pixels(box.width), pixels(box.height)}; }

Json face_json(const TrackedFace& face) {
  Json json{{"track", face.track}, {"box", box_json(face.box)}};
  json["name"] = face.name ? Json(*face.name) : Json();
  if (face.unknown != 0) json["unknown"] = face.unknown;
  if (face.maybe) json["maybe"] = *face.maybe;
  json["score"] = rounded(face.score, 1e4);
  return json;
}

Json frame_json(const std::string& source, int64_t frame, double time, const Json& faces) {
  return {{"source", source}, {"frame", frame}, {"time", rounded(time, 1e6)}, {"faces", faces}};
}

Json frame_json(const std::string& source, const FrameResult& result) {
  Json faces = Json::array();
  for (const TrackedFace& face : result.faces) faces.push_back(face_json(face));
  return frame_json(source, result.frame, result.time, faces);
}

std::string line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'; }

/// RFC 3339, in UTC.
std::string timestamp(std::chrono::system_clock::time_point clock) {
  const int64_t milliseconds = std::chrono::floor<std::chrono::milliseconds>(clock).time_since_epoch().count();
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(std::time_t{milliseconds / 1000}), milliseconds % 1000);
}

}  // namespace

std::string json_line(const std::string& source, const FrameResult& result) { return line(frame_json(source, result)); }

std::string json_line(const std::string& source, std::span<const DetectedFace> faces) {
  Json list = Json::array();
  for (const DetectedFace& face : faces) {
    Json json = face_json({.track = static_cast<int64_t>(list.size()) + 1, .box = face.box, .score = face.confidence});
    for (const Point& point : face.landmarks) json["landmarks"].push_back({pixels(point.x), pixels(point.y)});
    list.push_back(std::move(json));
  }
  return line(frame_json(source, 0, 0, list));
}

std::string json_line(const std::string& source, const LiveFrame& frame) {
  Json json = frame_json(source, frame.result);
  json["delay"] = rounded(frame.delay, 1e4);
  json["took"] = rounded(frame.took, 1e4);
  return line(json);
}

std::string json_line(const std::string& source, const SourceStatus& status) {
  return line({{"event", "camera"},
               {"source", source},
               {"state", kSourceStateNames.at(static_cast<size_t>(status.state))},
               {"problem", status.message.empty() ? Json() : Json(status.line())},
               {"clock", timestamp(std::chrono::system_clock::now())}});
}

std::string json_line(const Event& event) {
  const bool arrives = event.kind == Event::Kind::arrive;
  Json json{{"event", arrives ? "arrive" : "leave"},
            {"source", event.source},
            {"name", event.name ? Json(*event.name) : Json()}};
  if (!event.name) json["unknown"] = event.unknown;
  if (event.maybe) json["maybe"] = *event.maybe;
  if (event.is_unclear) json["unclear"] = true;
  json["score"] = rounded(event.score, 1e4);
  json["time"] = rounded(event.time, 1e3);
  json["clock"] = timestamp(event.clock);
  if (!arrives) json["stay"] = rounded(event.stay, 1e3);
  json["visit"] = event.visit;
  json["box"] = box_json(event.box);
  if (event.replaces) {
    json["replaces"] = *event.replaces;
    json["replaced_visit"] = event.replaced_visit;
  }
  return line(json);
}

}  // namespace l1face
