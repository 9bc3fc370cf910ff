#include "samples/server/camera_routes.h"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <cmath>
#include <set>

#include "samples/server/views.h"

namespace l1face::server {
namespace {

constexpr double kFrameWaitSeconds = 1;
constexpr int kNoContent = 204;
// As in openapi.yaml.
constexpr int64_t kHighestSerial = 1'000'000'000'000'000;
constexpr double kLatestUnixTime = 9e9;
constexpr int kSmallestFrameSide = 16;
constexpr int kLargestFrameSide = 4096;
constexpr int kUsualFrameSide = 1280;

using UnixSeconds = std::chrono::duration<double>;

double unix_time(VisitTime time) { return UnixSeconds(time.time_since_epoch()).count(); }

Json box_json(const Box& box, double steps_a_unit) {
  Json values = Json::array();
  for (const float value : {box.x, box.y, box.width, box.height})
    values.push_back(std::round(value * steps_a_unit) / steps_a_unit);
  return values;
}

Json visit_json(const Visit& visit) {
  return {{"id", visit.id},
          {"camera", visit.camera},
          {"name", or_null(visit.name)},
          {"maybe", or_null(visit.maybe)},
          {"label", visit.label()},
          {"score", visit.score},
          {"arrived", unix_time(visit.arrived)},
          {"left", visit.left ? Json(unix_time(*visit.left)) : Json()},
          {"picture", fmt::format("/v1/visits/{}/picture", visit.id)}};
}

Json camera_json(const Watch& watch, size_t id, std::span<const Visit> everyone_present) {
  constexpr double kStepsAPicture = 1e6;
  const SourceSnapshot snapshot = watch.snapshot(id);
  const SourceStatus& status = snapshot.status;
  Json zones = Json::array();
  for (const Box& zone : watch.camera(id).zones) zones.push_back(box_json(zone, kStepsAPicture));
  Json present = Json::array();
  std::set<std::string> names;  // Someone who was enrolled while out of view comes back before their visit has ended.
  for (const Visit& visit : everyone_present) {
    if (visit.camera == snapshot.title && (!visit.name || names.insert(*visit.name).second))
      present.push_back(visit_json(visit));
  }
  return {{"id", id},
          {"name", snapshot.title},
          {"state", kSourceStateNames.at(static_cast<size_t>(status.state))},
          {"problem", status.message.empty() ? Json() : Json(status.line())},
          {"fps", status.state == SourceState::running ? snapshot.stats.frames_per_second : 0},
          {"zones", zones},
          {"present", present}};
}

Json live_faces_json(const LiveFrame& frame) {
  constexpr double kStepsAPixel = 10;
  Json faces = Json::array();
  for (const TrackedFace& face : frame.result.faces) {
    const auto visit = frame.visits.find(face.track);
    faces.push_back({{"track", face.track},
                     {"name", or_null(face.name)},
                     {"maybe", or_null(face.maybe)},
                     {"label", face.name || face.unknown != 0 ? label_of(face.name, face.unknown) : ""},
                     {"box", box_json(face.box, kStepsAPixel)},
                     {"visit", visit == frame.visits.end() ? Json() : Json(visit->second)}});
  }
  return faces;
}

std::string in_base64(const std::string& bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

size_t camera_in(const Request& request, const Cameras& cameras) {
  const auto id = static_cast<size_t>(request.id());
  if (id >= cameras.size()) throw Error(Errc::not_found, fmt::format("there is no camera {}", id));
  return id;
}

int frame_side_in(const Request& request) {
  return static_cast<int>(request.integer("size", kSmallestFrameSide, kLargestFrameSide).value_or(kUsualFrameSide));
}

VisitQuery visit_query_in(const Request& request) {
  const auto time = [&](const char* name) -> std::optional<VisitTime> {
    const std::optional<double> seconds = request.number(name, 0, kLatestUnixTime);
    if (!seconds) return std::nullopt;
    return VisitTime(std::chrono::round<VisitTime::duration>(UnixSeconds(*seconds)));
  };
  const Page page = request.page();
  VisitQuery query{.name = request.text("name"),
                   .camera = request.text("camera"),
                   .from = time("from"),
                   .to = time("to"),
                   .offset = page.offset,
                   .limit = page.limit};
  if (const auto kind = request.choice("kind", {"people", "strangers"})) query.is_stranger = kind == "strangers";
  return query;
}

/// Serials are counted on from `first_serial`.
Response next_frame(const Request& request, Cameras& cameras, int64_t first_serial) {
  const size_t camera = camera_in(request, cameras);
  const int side = frame_side_in(request);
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

void add_visit_routes(Router& router, History& history, Collection& collection) {
  router.add("GET", "/v1/visits", [&](const Request& request) {
    const Visits visits = history.visits(visit_query_in(request));
    Json items = Json::array();
    for (const Visit& visit : visits.items) items.push_back(visit_json(visit));
    return json({{"total", visits.total}, {"items", items}});
  });
  router.add("GET", "/v1/visits/{id}/picture",
             [&](const Request& request) { return jpeg(history.picture(request.id())); });
  router.add("DELETE", "/v1/visits/{id}", [&](const Request& request) {
    history.erase(request.id());
    return json(Json::object());
  });
  router.add("PUT", "/v1/visits/{id}/name", [&](const Request& request) {
    const std::string name = canonical_name(request.json().at("name").get<std::string>());
    const auto enroll = [&](const EnrollOptions& options) { history.enroll(request.id(), name, options); };
    return json(json_of(collection.enroll(name, enroll)));
  });
}

}  // namespace

void add_camera_routes(Router& router, Cameras& cameras, History& history, Collection& collection) {
  router.add("GET", "/v1/cameras", [&](const Request& /*request*/) {
    const Visits present = history.visits({.is_present = true});
    Json items = Json::array();
    for (size_t id = 0; id < cameras.size(); ++id) items.push_back(camera_json(cameras.watch(), id, present.items));
    return json({{"items", items}});
  });
  // Milliseconds pass faster than frames, so a page that stays open over a restart still sees its serials go up.
  const auto now = std::chrono::floor<VisitTime::duration>(std::chrono::system_clock::now());
  router.add("GET", "/v1/cameras/{id}/frame", [&cameras, now](const Request& request) {
    return next_frame(request, cameras, now.time_since_epoch().count());
  });
  router.add("GET", "/v1/cameras/{id}/picture", [&](const Request& request) {
    const auto encoded = cameras.picture(camera_in(request, cameras), frame_side_in(request)).jpeg;
    return encoded ? jpeg(*encoded) : Response{kNoContent};
  });
  add_visit_routes(router, history, collection);
}

}  // namespace l1face::server
