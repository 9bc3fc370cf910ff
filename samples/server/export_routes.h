// The routes that export a search.
#pragma once

#include "samples/server/export_job.h"
#include "samples/server/http.h"

namespace l1face::server {

/// Null if there is none.
Json json_of(const std::optional<ExportJob::Status>& status);

/// Both must outlive the router.
void add_export_routes(Router& router, ExportJob& job, const Models& models);

}  // namespace l1face::server
