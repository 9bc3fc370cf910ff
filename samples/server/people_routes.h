// The routes for subjects, their faces and templates, questions, and undoing.
#pragma once

#include <l1face/collection.h>

#include "samples/server/http.h"

namespace l1face::server {

/// `before_forgetting` gets a person's name while they are still enrolled. The other two must outlive the router.
void add_people_routes(Router& router, Collection& collection, Gallery& gallery,
                       std::function<void(const std::string& name)> before_forgetting);

}  // namespace l1face::server
