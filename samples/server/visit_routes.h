// The visits to the cameras, and their corrections.
#pragma once

#include <l1face/collection.h>

#include "samples/server/http.h"

namespace l1face::server {

void add_visit_routes(Router& router, History& history, Collection& collection);

}  // namespace l1face::server
