// Sends a Response through libmicrohttpd.
#pragma once

#include <microhttpd.h>

#include "samples/server/http.h"

namespace l1face::server {

/// Adds the safety headers. Of a file, it sends the range that `request` asks for.
MHD_Result reply(MHD_Connection* connection, const Request& request, Response response);

}  // namespace l1face::server
