// The routes for cameras and visits.
#pragma once

#include <l1face/collection.h>

#include "samples/server/cameras.h"
#include "samples/server/http.h"

namespace l1face::server {

/// All must outlive the router.
void add_camera_routes(Router& router, Cameras& cameras, History& history, Collection& collection);

}  // namespace l1face::server
