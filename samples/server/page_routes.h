// The page's files, the ways to sign in, and what the server says of itself.
#pragma once

#include "samples/server/access.h"

namespace l1face::server {

void add_page_routes(Router& router, const Access& access);

}  // namespace l1face::server
