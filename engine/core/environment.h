#pragma once

#include <cstdlib>
#include <initializer_list>
#include <string>

namespace l1face {

/// The value of the first of these environment variables that is set and not empty, or else "".
inline std::string environment(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0') return value;
  }
  return "";
}

/// The file of certificates that the user trusts in place of the system's, or else "".
inline std::string trusted_certificates() {
  return environment({"REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"});
}

}  // namespace l1face
