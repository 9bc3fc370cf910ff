// The cameras: their state, their pictures and their zones.
#pragma once

#include "samples/server/cameras.h"
#include "samples/server/http.h"

namespace l1face::server {

void add_camera_routes(Router& router, Cameras& cameras, const History& history);

}  // namespace l1face::server
