#include "samples/server/page_routes.h"

#include <algorithm>

#include "samples/server/assets.h"

namespace l1face::server {
namespace {

std::string asset_type(std::string_view name) {
  static const std::map<std::filesystem::path, std::string> kTypes = {
      {".css", "text/css; charset=utf-8"},
      {".html", "text/html; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".png", "image/png"},
      {".svg", "image/svg+xml"},
      {".yaml", "application/yaml"},
  };
  const auto found = kTypes.find(std::filesystem::path(name).extension());
  return found == kTypes.end() ? "application/octet-stream" : found->second;
}

Response asset_named(std::string_view name) {
  const std::span<const Asset> all = assets();
  const auto found = std::ranges::find(all, name, &Asset::name);
  if (found == all.end()) return refusal(404, "there is no such file");
  return {200, asset_type(name), std::string(found->bytes)};
}

}  // namespace

void add_page_routes(Router& router, const Access& access) {
  router.add("GET", "/", [&access](const Request& request) {
    const std::optional<std::string> token = request.text("token");
    if (!token && !request.lacks_slash) return asset_named("index.html");
    // The page's links need the slash, and the token leaves the address bar. If it was wrong, the page asks for it.
    Response response{.status = 303, .headers = {{"Location", access.base_path() + "/"}}};
    if (token && access.is_token(*token)) access.sign_in(request, response);
    return response;
  });
  router.add("GET", "/assets/{name}", [](const Request& request) {
    const std::string& name = request.parts.at("name");
    return asset_named(name == "index.html" || name == "openapi.yaml" ? "" : name);  // These have their own routes.
  });
  router.add("GET", "/health", [](const Request& /*request*/) { return json(Json::object()); });
  router.add("GET", "/v1/openapi.yaml", [](const Request& /*request*/) { return asset_named("openapi.yaml"); });
  router.add("POST", "/v1/session", [&access](const Request& request) {
    Response response = json(Json::object());
    access.sign_in(request, response);
    return response;
  });
}

}  // namespace l1face::server
