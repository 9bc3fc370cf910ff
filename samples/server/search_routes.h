// The routes that find files, and say who is where in one.
#pragma once

#include <l1face/collection.h>

#include "samples/server/http.h"

namespace l1face::server {

/// Both must outlive the router.
void add_search_routes(Router& router, const Collection& collection, const Models& models);
/// From its parameters, and from the photo that is its body, if it has one.
Search search_of(const Request& request, const Models& models);

}  // namespace l1face::server
