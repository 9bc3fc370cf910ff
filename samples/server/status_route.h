// The route that says what the server has, and what it is doing.
#pragma once

#include "samples/server/scan_routes.h"

namespace l1face::server {

/// What was settled at the start.
struct Features {
  bool has_index = false;
  bool has_places = false;
  size_t cameras = 0;
  std::optional<double> history_days{};
};

/// `collection` and `job` must outlive the router.
void add_status_route(Router& router, const Features& features, const Collection& collection, const ScanJob& job);

}  // namespace l1face::server
