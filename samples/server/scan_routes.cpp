#include "samples/server/scan_routes.h"

#include "samples/server/background.h"

namespace l1face::server {

Json json_of(const std::optional<ScanJob::Status>& scan) {
  if (!scan) return nullptr;
  return {{"folder", scan->folder.native()},
          {"automatic", scan->is_automatic},
          {"state", kJobStateNames.at(static_cast<size_t>(scan->state))},
          {"progress", scan->progress},
          {"files", scan->files},
          {"added", scan->added},
          {"problems", scan->problems}};
}

void add_scan_routes(Router& router, const Folders& places, Collection& collection, ScanJob& job,
                     std::optional<float> min_face) {
  router.add("GET", "/v1/followed", [&](const Request& /*request*/) {
    Json items = Json::array();
    for (const auto& [path, settings] : collection.followed_folders())
      items.push_back({{"path", path.native()}, {"preset", settings.preset == Preset::fast ? "fast" : "full"}});
    return json({{"items", items}});
  });
  router.add("DELETE", "/v1/followed/{place}", [&](const Request& request) {
    collection.unfollow(places.find(request.parts.at("place")).path);
    return json(Json::object());
  });
  router.add("GET", "/v1/places", [&](const Request& request) {
    const std::optional<std::string> parent = request.text("in");
    Json items = Json::array();
    for (const auto& [id, path] : parent ? children_of(places.find(*parent)) : places.roots())
      items.push_back(
          {{"id", id}, {"name", (path.has_filename() ? path.filename() : path).native()}, {"path", path.native()}});
    return json({{"items", items}});
  });
  router.add("POST", "/v1/scan", [&, min_face](const Request& request) {
    const Json body = request.json();
    const std::string preset = body.value("preset", "full");
    if (preset != "full" && preset != "fast") throw HttpError(400, "preset must be full or fast");
    const ScanSettings settings{.preset = preset == "fast" ? Preset::fast : Preset::full, .min_face = min_face};
    if (!job.start(places.find(body.at("place")).path, settings)) throw HttpError(409, "another folder is being added");
    return json(json_of(job.status()));
  });
  router.add("DELETE", "/v1/scan", [&](const Request& /*request*/) {
    job.stop();
    return json(Json::object());
  });
}

}  // namespace l1face::server
