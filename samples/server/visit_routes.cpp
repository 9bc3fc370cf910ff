#include "samples/server/visit_routes.h"

#include "samples/server/views.h"

namespace l1face::server {
namespace {

// As in openapi.yaml.
constexpr double kLatestUnixTime = 9e9;
constexpr int64_t kHighestNumber = 1'000'000'000'000'000;

VisitQuery visit_query_in(const Request& request) {
  const auto time = [&](const char* name) -> std::optional<VisitTime> {
    const std::optional<double> seconds = request.number(name, 0, kLatestUnixTime);
    if (!seconds) return std::nullopt;
    return VisitTime(std::chrono::round<VisitTime::duration>(std::chrono::duration<double>(*seconds)));
  };
  const Page page = request.page();
  VisitQuery query{.name = request.text("name"),
                   .camera = request.text("camera"),
                   .from = time("from"),
                   .to = time("to"),
                   .offset = page.offset,
                   .limit = page.limit,
                   .unknown = request.integer("unknown", 1, kHighestNumber)};
  if (const auto kind = request.choice("kind", {"people", "strangers"})) query.is_stranger = kind == "strangers";
  return query;
}

std::string name_given_in(const Request& request) { return request.json().at("name"); }

}  // namespace

void add_visit_routes(Router& router, History& history, Collection& collection) {
  router.add("GET", "/v1/visits", [&](const Request& request) {
    const Visits visits = history.visits(visit_query_in(request));
    return json({{"total", visits.total}, {"items", json_of(visits.items)}});
  });
  router.add("GET", "/v1/visits/{id}",
             [&](const Request& request) { return json(json_of(history.visit(request.id()))); });
  router.add("GET", "/v1/visits/{id}/picture",
             [&](const Request& request) { return jpeg(history.picture(request.id())); });
  router.add("GET", "/v1/visits/{id}/scene", [&](const Request& request) { return jpeg(history.scene(request.id())); });
  router.add("GET", "/v1/visits/{id}/likeliest", [&](const Request& request) {
    return json({{"items", json_of(collection.likeliest(history, request.id(), request.page().limit))}});
  });
  router.add("DELETE", "/v1/visits/{id}", [&](const Request& request) {
    history.erase(request.id());
    return json(Json::object());
  });
  router.add("PUT", "/v1/visits/{id}/name", [&](const Request& request) {
    return json(json_of(collection.name_visit(history, request.id(), name_given_in(request))));
  });
  router.add("POST", "/v1/visits/{id}/reject",
             [&](const Request& request) { return json(json_of(collection.reject_visit(history, request.id()))); });
  router.add("POST", "/v1/visits/{id}/dismiss",
             [&](const Request& request) { return json(json_of(collection.dismiss_visit(history, request.id()))); });
  router.add("GET", "/v1/visitors", [&](const Request& request) {
    const Page page = request.page();
    const std::vector<Visitor> all = history.visitors();
    Json items = Json::array();
    for (size_t i = page.offset; i < std::min(all.size(), page.offset + page.limit); ++i)
      items.push_back(json_of(all[i]));
    return json({{"total", all.size()}, {"items", items}});
  });
  router.add("PUT", "/v1/visitors/{id}/name", [&](const Request& request) {
    return json(json_of(collection.name_visitor(history, request.id(), name_given_in(request))));
  });
}

}  // namespace l1face::server
