// The secret that opens the server.
#pragma once

#include <l1face/error.h>

namespace l1face::server {

/// The UUID in `file`. If there is no such file, a random one is written there, for its owner alone.
std::string kept_token(const std::filesystem::path& file, const WarningSink& warn);
bool is_uuid(std::string_view text);

}  // namespace l1face::server
