#include "samples/server/place_routes.h"

#include "samples/server/search_routes.h"
#include "samples/server/views.h"

namespace l1face::server {
namespace {

template <size_t kCount>
std::array<float, kCount> pixels_in(const Json& body, const char* field) {
  constexpr double kMostPixels = 1e6;
  const Json& list = body.at(field);
  const auto is_fit = [](const Json& it) { return it.is_number() && std::abs(it.get<double>()) <= kMostPixels; };
  if (!list.is_array() || list.size() != kCount || !std::ranges::all_of(list, is_fit))
    throw HttpError(400, field + (" must be a list of " + std::to_string(kCount)) + " numbers of pixels");
  return list;
}

Box box_in(const Json& body) {
  const auto [x, y, width, height] = pixels_in<4>(body, "box");
  return {x, y, width, height};
}

void add_tag_routes(Router& router, Collection& collection) {
  router.add("GET", "/v1/tags",
             [&](const Request& request) { return json(json_of(collection.tagged_names(request.page()))); });
  router.add("GET", "/v1/files/{id}/tags", [&](const Request& request) {
    return json({{"items", json_of(collection.tags({.file = request.id()}))}});
  });
  const auto accept = [&](const Request& request) {
    const Json body = request.json();
    TagChoice choice{body.value("name", "")};
    if (body.contains("name") && choice.name.empty()) throw HttpError(400, "the name is empty");
    if (body.contains("file")) choice.file = body.at("file").get<int64_t>();
    return json(json_of(collection.accept_tags(choice)));
  };
  router.add("POST", "/v1/tags/accept", accept, Cost::heavy);
}

void add_mask_routes(Router& router, Collection& collection, HidingJob& job) {
  router.add("GET", "/v1/files/{id}/masks", [&](const Request& request) {
    const auto [from, to] = seconds_asked_for(request);
    const HidingJob::Status scan = job.status();
    const bool is_its = scan.file == request.id();
    const auto frames = is_its && scan.is_running
                            ? std::nullopt
                            : collection.masks(request.id(), from, to, subjects_asked_for(request));
    return json({{"frames", frames ? json_of(*frames) : Json()},
                 {"progress", is_its && scan.is_running ? Json(scan.progress) : Json()},
                 {"problem", is_its && !scan.problem.empty() ? Json(scan.problem) : Json()}});
  });
  router.add("POST", "/v1/files/{id}/masks/scan", [&](const Request& request) {
    collection.path_of(request.id());  // Throws if it is not there.
    job.start(request.id());
    return json(Json::object());
  });
  router.add("POST", "/v1/files/{id}/masks/add", [&](const Request& request) {
    const Json body = request.json();
    return json(json_of(collection.add_mask(request.id(), box_in(body), body.value("from", 0.0),
                                            body.value("to", std::numeric_limits<double>::infinity()))));
  });
  router.add("POST", "/v1/files/{id}/masks/remove", [&](const Request& request) {
    const Json body = request.json();
    const auto [x, y] = pixels_in<2>(body, "point");
    return json(
        json_of(collection.remove_mask(request.id(), {x, y}, body.value("time", 0.0), subjects_asked_for(request))));
  });
}

}  // namespace

void add_place_routes(Router& router, Collection& collection, HidingJob& job) {
  const auto add_face = [&](const Request& request) {
    const Json body = request.json();
    const auto name = body.contains("name") ? std::optional(body.at("name").get<std::string>()) : std::nullopt;
    return json(json_of(collection.add_face(request.id(), box_in(body), body.value("time", 0.0), name)));
  };
  const auto split = [&](const Request& request) {
    return json(json_of(collection.split(request.id(), request.json().at("time").get<double>())));
  };
  router.add("POST", "/v1/files/{id}/faces", add_face, Cost::heavy);
  router.add("POST", "/v1/faces/{id}/split", split, Cost::heavy);
  add_tag_routes(router, collection);
  add_mask_routes(router, collection, job);
}

}  // namespace l1face::server
