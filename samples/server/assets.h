// The files that are built into the program: the page's, and openapi.yaml.
#pragma once

#include <span>
#include <string_view>

namespace l1face::server {

struct Asset {
  std::string_view name;
  std::string_view bytes;
};

std::span<const Asset> assets();

}  // namespace l1face::server
