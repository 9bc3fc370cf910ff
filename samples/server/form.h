// Reads multipart/form-data (RFC 7578). libmicrohttpd's reader refuses what .NET and other clients send: names without
// quotes, and parameters after the boundary.
#pragma once

#include <map>
#include <string>

namespace l1face::server {

/// The whole parts of `body`, by name. Of two with one name, the later counts. None if `type` has no boundary.
std::map<std::string, std::string> parts_of_form(std::string_view type, std::string_view body);

}  // namespace l1face::server
