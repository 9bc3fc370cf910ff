// Places in a picture: drawn faces, splits, face tags, and the masks of a blurred copy.
#pragma once

#include "samples/server/hiding_job.h"
#include "samples/server/http.h"

namespace l1face::server {

/// `collection` and `job` must outlive the router.
void add_place_routes(Router& router, Collection& collection, HidingJob& job);

}  // namespace l1face::server
