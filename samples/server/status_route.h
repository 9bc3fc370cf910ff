// The route that says what the server has, and what it is doing.
#pragma once

#include "samples/server/cameras.h"
#include "samples/server/export_routes.h"
#include "samples/server/scan_routes.h"

namespace l1face::server {

/// What was settled at the start.
struct Features {
  bool has_index = false;
  bool has_places = false;
  std::optional<double> history_days{};
};

/// The last four must outlive the router.
void add_status_route(Router& router, const Features& features, const Collection& collection, const ScanJob& job,
                      const ExportJob& exports, const Cameras& cameras);

}  // namespace l1face::server
