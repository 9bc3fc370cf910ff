// The routes that choose a folder and add it to the index.
#pragma once

#include "samples/server/folders.h"
#include "samples/server/http.h"
#include "samples/server/scan_job.h"

namespace l1face::server {

/// Null if there was no scan.
Json json_of(const std::optional<ScanJob::Status>& scan);

/// Both must outlive the router.
void add_scan_routes(Router& router, const Folders& places, Collection& collection, ScanJob& job,
                     std::optional<float> min_face);

}  // namespace l1face::server
