// The routes for subjects, their faces and templates, questions, and undoing.
#pragma once

#include <l1face/collection.h>

#include "samples/server/export_job.h"
#include "samples/server/http.h"

namespace l1face::server {

/// All must outlive the router.
void add_people_routes(Router& router, Collection& collection, Gallery& gallery, ExportJob& exports);

}  // namespace l1face::server
