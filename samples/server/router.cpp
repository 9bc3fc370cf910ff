#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "samples/server/compreface/protocol.h"

namespace l1face::server {
namespace {

bool is_placeholder(std::string_view segment) { return segment.starts_with('{'); }
bool takes_the_rest(std::string_view segment) { return segment.ends_with("...}"); }

}  // namespace

bool Router::Route::matches(std::span<const std::string_view> path) const {
  if (takes_the_rest(segments.back())) path = path.first(std::min(path.size(), segments.size()));
  return std::ranges::equal(segments, path, [](std::string_view wanted, std::string_view given) {
    return is_placeholder(wanted) ? !given.empty() || takes_the_rest(wanted) : wanted == given;
  });
}

void Router::add(std::string method, std::string_view pattern, Handler handler, Cost cost) {
  const std::vector<std::string_view> segments = split(pattern, '/');
  routes_.push_back({std::move(method), {segments.begin(), segments.end()}, std::move(handler), cost});
}

Response Router::answer(Request& request) const {
  try {
    return dispatch(request);
  } catch (const std::exception&) {
    return refusal_of_exception(request);
  }
}

Response Router::dispatch(Request& request) const {
  if (compreface::is_for(request) && request.path.ends_with('/'))
    request.path.pop_back();  // Its manual has both forms.
  const std::vector<std::string_view> path = split(request.path, '/');
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  std::vector<std::string_view> allowed;
  for (const Route& route : routes_) {
    if (!route.matches(path)) continue;
    if (route.method != method) {
      allowed.emplace_back(route.method);
      if (route.method == "GET") allowed.emplace_back("HEAD");
      continue;
    }
    for (size_t i = 0; i < route.segments.size(); ++i) {
      const std::string& segment = route.segments[i];
      if (!is_placeholder(segment)) continue;
      request.parts[segment.substr(1, segment.find_first_of(".}") - 1)] =
          takes_the_rest(segment) ? std::string_view(request.path).substr(path[i].data() - request.path.data())
                                  : path[i];
    }
    if (route.cost == Cost::light) return route.handler(request);
    const Turns::Turn turn(turns_);
    // A page that seeks or scrolls on drops its requests, and so does a server that stops.
    if (request.client_has_left()) return refusal(408, "the client has stopped waiting");
    return route.handler(request);
  }
  if (allowed.empty()) throw HttpError(404, "there is no such route");
  const std::string methods = fmt::to_string(fmt::join(allowed, ", "));
  Response response = refusal(405, "this route takes " + methods);
  response.headers.emplace_back("Allow", methods);
  return response;
}

}  // namespace l1face::server
