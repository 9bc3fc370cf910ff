#include "samples/server/camera_routes.h"

#include <fmt/format.h>

#include <set>

#include "samples/server/views.h"

namespace l1face::server {
namespace {

constexpr double kFrameWaitSeconds = 1;
constexpr int kNoContent = 204;
// As in openapi.yaml.
constexpr int64_t kHighestSerial = 1'000'000'000'000'000;

Json camera_json(const Cameras& cameras, size_t id, std::span<const Visit> everyone_present) {
  const SourceSnapshot snapshot = cameras.watch().snapshot(id);
  const SourceStatus& status = snapshot.status;
  Json present = Json::array();
  std::set<std::string> names;  // Someone who was enrolled while out of view comes back before their visit has ended.
  for (const Visit& visit : everyone_present) {
    if (visit.camera == snapshot.title && (!visit.name || names.insert(*visit.name).second))
      present.push_back(json_of(visit));
  }
  return {{"id", id},
          {"name", snapshot.title},
          {"state", kSourceStateNames.at(static_cast<size_t>(status.state))},
          {"problem", status.message.empty() ? Json() : Json(status.line())},
          {"fps", status.state == SourceState::running ? snapshot.stats.frames_per_second : 0},
          {"zones", json_of_zones(cameras.watch().camera(id).zones)},
          {"drawn_zones", json_of_zones(cameras.drawn_zones(id))},
          {"present", present}};
}

Json live_faces_json(const LiveFrame& frame) {
  Json faces = Json::array();
  for (const TrackedFace& face : frame.result.faces) {
    const auto visit = frame.visits.find(face.track);
    faces.push_back({{"track", face.track},
                     {"name", or_null(face.name)},
                     {"maybe", or_null(face.maybe)},
                     {"label", face.name || face.unknown != 0 ? label_of(face.name, face.unknown) : ""},
                     {"box", json_of(face.box)},
                     {"visit", visit == frame.visits.end() ? Json() : Json(visit->second)}});
  }
  return faces;
}

size_t camera_in(const Request& request, const Cameras& cameras) {
  const auto id = static_cast<size_t>(request.id());
  if (id >= cameras.size()) throw Error(Errc::not_found, fmt::format("there is no camera {}", id));
  return id;
}

/// Serials are counted on from `first_serial`.
Response next_frame(const Request& request, Cameras& cameras, int64_t first_serial) {
  const size_t camera = camera_in(request, cameras);
  const int side = request.picture_side();
  if (const std::optional<int64_t> after = request.integer("after", 0, kHighestSerial)) {
    const int64_t seen = std::max<int64_t>(*after - first_serial, 0);
    if (cameras.watch().next_snapshot(camera, seen, kFrameWaitSeconds).serial <= seen) return {kNoContent};
  }
  const auto [snapshot, encoded] = cameras.picture(camera, side);
  if (!encoded) return {kNoContent};
  return json({{"serial", first_serial + snapshot.serial},
               {"width", snapshot.frame->image.width()},
               {"height", snapshot.frame->image.height()},
               {"jpeg", in_base64(*encoded)},
               {"faces", live_faces_json(*snapshot.frame)}});
}

}  // namespace

void add_camera_routes(Router& router, Cameras& cameras, const History& history) {
  router.add("GET", "/v1/cameras", [&](const Request& /*request*/) {
    const Visits present = history.visits({.is_present = true});
    Json items = Json::array();
    for (size_t id = 0; id < cameras.size(); ++id) items.push_back(camera_json(cameras, id, present.items));
    return json({{"items", items}});
  });
  // Milliseconds pass faster than frames, so a page that stays open over a restart still sees its serials go up.
  const auto now = std::chrono::floor<VisitTime::duration>(std::chrono::system_clock::now());
  router.add("GET", "/v1/cameras/{id}/frame", [&cameras, now](const Request& request) {
    return next_frame(request, cameras, now.time_since_epoch().count());
  });
  router.add("GET", "/v1/cameras/{id}/picture", [&](const Request& request) {
    const auto encoded = cameras.picture(camera_in(request, cameras), request.picture_side()).jpeg;
    return encoded ? jpeg(*encoded) : Response{kNoContent};
  });
  router.add("PUT", "/v1/cameras/{id}/zones", [&](const Request& request) {
    cameras.set_drawn_zones(camera_in(request, cameras), zones_from(request.json().at("zones")));
    return json(Json::object());
  });
}

}  // namespace l1face::server
