#include "engine/jobs/json_lines.h"

#include <cmath>
#include <nlohmann/json.hpp>

namespace l1face {
namespace {

using Json = nlohmann::ordered_json;

double rounded(double value, double steps_per_unit) { return std::round(value * steps_per_unit) / steps_per_unit; }
double pixels(float value) { return rounded(value, 10); }

Json face_json(const TrackedFace& face) {
  const Box& box = face.box;
  Json json{{"track", face.track}, {"box", {pixels(box.x), pixels(box.y), pixels(box.width), pixels(box.height)}}};
  json["name"] = face.name ? Json(*face.name) : Json();
  if (face.unknown != 0) json["unknown"] = face.unknown;
  json["score"] = rounded(face.score, 1e4);
  return json;
}

std::string frame_line(const std::string& source, int64_t frame, double time, const Json& faces) {
  const Json json{{"source", source}, {"frame", frame}, {"time", rounded(time, 1e6)}, {"faces", faces}};
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

std::string json_line(const std::string& source, const FrameResult& result) {
  Json faces = Json::array();
  for (const TrackedFace& face : result.faces) faces.push_back(face_json(face));
  return frame_line(source, result.frame, result.time, faces);
}

std::string json_line(const std::string& source, std::span<const Face> faces) {
  Json list = Json::array();
  for (const Face& face : faces) {
    Json json = face_json({.track = static_cast<int64_t>(list.size()) + 1, .box = face.box, .score = face.score});
    for (const Point& point : face.landmarks) json["landmarks"].push_back({pixels(point.x), pixels(point.y)});
    list.push_back(std::move(json));
  }
  return frame_line(source, 0, 0, list);
}

}  // namespace l1face
