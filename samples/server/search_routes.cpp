#include "samples/server/search_routes.h"

#include <l1face/preview.h>
#include <l1face/scan.h>

#include "samples/server/views.h"

namespace l1face::server {
namespace {

constexpr double kLatestMoment = 1e9;
constexpr double kMostSecondsOfBoxes = 60;

std::vector<float> largest_face_in(const Image& photo, const Models& models) {
  const std::vector<DetectedFace> faces = models.detect(photo.view());
  if (faces.empty()) throw Error(Errc::no_usable_face, "no face found in that photo");
  return models.embed(photo.view(), std::span(&faces.front().landmarks, 1));
}

/// A file that is gone still has its timeline.
Json file_with_media(const Collection& collection, int64_t file) {
  Json answer = json_of(collection.timeline(file));
  answer["media"] = answer["problem"] = nullptr;
  try {
    const MediaInfo media = describe_media(collection.path_of(file));
    const auto unless_empty = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
    answer["media"] = {{"width", media.width},
                       {"height", media.height},
                       {"type", unless_empty(media.type)},
                       {"clip_type", unless_empty(media.clip_type)}};
  } catch (const Error& error) {
    answer["problem"] = error.what();
  }
  return answer;
}

}  // namespace

std::vector<Who> subjects_asked_for(const Request& request) {
  std::vector<Who> subjects;
  for (auto [entry, end] = request.query.equal_range("subject"); entry != end; ++entry)
    subjects.push_back(subject_from(entry->second));
  return subjects;
}

std::pair<double, double> seconds_asked_for(const Request& request) {
  const double from = request.number("from", 0, kLatestMoment).value_or(0);
  return {from, from + request.number("seconds", 0.1, kMostSecondsOfBoxes).value_or(10)};
}

Search search_of(const Request& request, const Models& models) {
  const std::optional<std::string> match = request.choice("match", {"all", "any", "together"});
  Search search{
      .needs_all = match != "any", .path = request.text("path").value_or(""), .together = match == "together"};
  search.subjects = subjects_asked_for(request);
  if (const auto kind = request.choice("kind", {"videos", "photos"})) search.is_photo = *kind == "photos";
  if (const auto day = request.text("from")) search.first_day = day_from(*day);
  if (const auto day = request.text("to")) search.last_day = day_from(*day);
  if (!request.body.empty()) search.face = largest_face_in(decode_photo(request.body), models);
  return search;
}

void add_search_routes(Router& router, const Collection& collection, const Models& models) {
  const auto search = [&](const Request& request) {
    if (request.method == "POST" && request.body.empty()) throw HttpError(400, "the photo is empty");
    return json(json_of(collection.search(search_of(request, models), request.page())));
  };
  router.add("GET", "/v1/search", search);
  router.add("POST", "/v1/search", search, Cost::heavy);
  router.add("GET", "/v1/folders", [&](const Request& request) {
    return json(json_of(collection.folders(request.text("q").value_or(""), request.page())));
  });
  router.add(
      "GET", "/v1/files/{id}", [&](const Request& request) { return json(file_with_media(collection, request.id())); },
      Cost::heavy);
  router.add("GET", "/v1/files/{id}/boxes", [&](const Request& request) {
    const auto [from, to] = seconds_asked_for(request);
    return json(json_of(collection.boxes(request.id(), from, to)));
  });
}

}  // namespace l1face::server
