#include "samples/server/export_routes.h"

#include "samples/server/background.h"
#include "samples/server/search_routes.h"

namespace l1face::server {
namespace {

Response status_response(const std::optional<ExportJob::Status>& status) {
  if (!status) throw HttpError(404, "there is no export");
  return json(json_of(status));
}

}  // namespace

Json json_of(const std::optional<ExportJob::Status>& status) {
  if (!status) return nullptr;
  return {{"format", kExportKindNames.at(static_cast<size_t>(status->kind))},
          {"state", kJobStateNames.at(static_cast<size_t>(status->state))},
          {"progress", status->progress},
          {"problems", status->problems},
          {"file", status->file ? Json(status->file_name) : Json()}};
}

void add_export_routes(Router& router, ExportJob& job, const Models& models) {
  const auto start = [&](const Request& request) {
    const auto* const kind = std::ranges::find(kExportKindNames, request.text("format").value_or(""));
    if (kind == kExportKindNames.end())
      throw HttpError(400, "format must be csv, edl, reel, xmp, blurred or originals");
    if (!job.start(static_cast<ExportKind>(kind - kExportKindNames.begin()), search_of(request, models)))
      throw HttpError(409, "another export is being made");
    return status_response(job.status());
  };
  router.add("POST", "/v1/export", start, Cost::heavy);
  router.add("GET", "/v1/export", [&](const Request& /*request*/) { return status_response(job.status()); });
  router.add("DELETE", "/v1/export", [&](const Request& /*request*/) {
    job.stop();
    return json(Json::object());
  });
  router.add("GET", "/v1/export/content", [&](const Request& /*request*/) {
    const std::optional<ExportJob::Status> status = job.status();
    if (!status || !status->file) throw HttpError(404, "there is no export to download");
    return Response{.type = "application/octet-stream",
                    .headers = {disposition("attachment", status->file_name)},
                    .opened = status->file};
  });
}

}  // namespace l1face::server
