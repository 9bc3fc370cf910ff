// A collection's values as the JSON of openapi.yaml, and back.
#pragma once

#include <l1face/browsing.h>
#include <l1face/upkeep.h>
#include <l1face/visits.h>

#include "samples/server/http.h"

namespace l1face::server {

/// "p3" for a person, and "u7" for a stranger.
std::string id_of(Who who);
/// These throw a 400.
Who subject_from(std::string_view id);
QuestionId question_from(std::string_view id);
std::chrono::sys_days day_from(const std::string& text);

std::string template_route(int64_t id);

Json json_of(const Profile& profile);
Json json_of(const SeenFace& face);
Json json_of(const Question& question);
Json json_of(const Timeline& timeline);
Json json_of(const FolderCount& folder);
Json json_of(const FramedFaces& found);
Json json_of(const Box& box);
/// In shares of a picture. The second throws unless each lies within it.
Json json_of_zones(std::span<const Box> zones);
std::vector<Box> zones_from(const Json& list);
Json json_of(const Visit& visit);
Json json_of(const Visitor& visitor);
Json json_of(const MaskedFrame& frame);
Json json_of(const TaggedFace& tag);
Json json_of(const TaggedName& name);
Json json_of(const Forgetting& forgetting);
Json json_of(const Change& change);

template <class Item>
Json json_of(const std::vector<Item>& items) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(json_of(item));
  return array;
}

template <class Item>
Json json_of(const Listing<Item>& listing) {
  return {{"total", listing.total}, {"items", json_of(listing.items)}};
}

}  // namespace l1face::server
