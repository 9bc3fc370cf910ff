#include "samples/server/status_route.h"

#include "samples/server/views.h"

namespace l1face::server {
namespace {

Json cameras_down(const Cameras& cameras) {
  Json down = Json::array();
  for (size_t id = 0; id < cameras.size(); ++id) {
    const SourceSnapshot camera = cameras.watch().snapshot(id);
    if (camera.status.state != SourceState::running && !camera.status.message.empty())
      down.push_back({{"name", camera.title}, {"problem", camera.status.line()}});
  }
  return down;
}

}  // namespace

void add_status_route(Router& router, const Features& features, const Collection& collection, const ScanJob& job,
                      const ExportJob& exports, const Cameras& cameras) {
  router.add("GET", "/v1/status", [&, features](const Request& /*request*/) {
    constexpr std::array kStates{"loading", "updating", "ready"};
    const std::optional<ScanJob::Status> scan = job.status();  // First, so that the counts hold a scan that is done.
    const CollectionStatus status = collection.status();
    return json({{"version", L1FACE_VERSION},
                 {"revision", status.revision},
                 {"state", kStates.at(static_cast<size_t>(status.state))},
                 {"problem", status.problem.empty() ? Json() : Json(status.problem)},
                 {"index", features.has_index},
                 {"places", features.has_places},
                 {"cameras", cameras.size()},
                 {"cameras_down", cameras_down(cameras)},
                 {"history_days", or_null(features.history_days)},
                 {"people", status.people},
                 {"strangers", status.strangers},
                 {"new_faces", status.new_faces},
                 {"hidden", status.hidden},
                 {"files", status.files},
                 {"faces", status.faces},
                 {"questions", status.questions},
                 {"undo", status.latest ? json_of(*status.latest) : Json()},
                 {"export", json_of(exports.status())},
                 {"scan", json_of(scan)}});
  });
}

}  // namespace l1face::server
