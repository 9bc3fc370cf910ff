// The routes for cameras and visits.
#pragma once

#include "samples/server/cameras.h"
#include "samples/server/http.h"

namespace l1face::server {

/// All must outlive the router.
void add_camera_routes(Router& router, Cameras& cameras, History& history);

}  // namespace l1face::server
