// The routes that find files, and say who is where in one.
#pragma once

#include <l1face/collection.h>

#include "samples/server/http.h"

namespace l1face::server {

/// Both must outlive the router.
void add_search_routes(Router& router, const Collection& collection, const Models& models);
/// From its parameters, and from the photo that is its body, if it has one.
Search search_of(const Request& request, const Models& models);
/// From each `subject`.
std::vector<Who> subjects_asked_for(const Request& request);
/// From `from` and `seconds`: where they start and end.
std::pair<double, double> seconds_asked_for(const Request& request);

}  // namespace l1face::server
