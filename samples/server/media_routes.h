// The index's photos and videos, by their ids: as they are, as pictures and as clips.
#pragma once

#include <l1face/collection.h>

#include "samples/server/http.h"

namespace l1face::server {

void add_media_routes(Router& router, const Collection& collection);

}  // namespace l1face::server
