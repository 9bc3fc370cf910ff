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

}  // namespace l1face
