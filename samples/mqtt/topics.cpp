#include "samples/mqtt/topics.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <l1face/json_lines.h>
#include <openssl/sha.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace l1face::mqtt {
namespace {
using Json = nlohmann::json;

constexpr const char* kDiscovery = "homeassistant";
/// In a larger gallery, people are announced only once they have been seen. Each is a device in Home Assistant.
constexpr size_t kMostPeopleAnnounced = 200;
constexpr size_t kLongestSlug = 40;

std::string text_of(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

/// "Ada Lovelace" is ada_lovelace. A name that cannot be told from its slug gets a hash, so that no two share one.
std::string slug_of(std::string_view name) {
  std::string slug, spelt_back;
  bool starts_word = true;
  for (const unsigned char c : name.substr(0, kLongestSlug)) {
    const bool is_plain = c < 0x80 && std::isalnum(c) != 0;
    if (!is_plain && std::exchange(starts_word, true)) continue;
    slug += static_cast<char>(is_plain ? std::tolower(c) : '_');
    spelt_back += static_cast<char>(!is_plain                           ? ' '
                                    : std::exchange(starts_word, false) ? std::toupper(c)
                                                                        : std::tolower(c));
  }
  if (spelt_back == name) return slug;
  if (slug.ends_with('_')) slug.pop_back();
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(name.data()), name.size(), digest.data());
  return fmt::format("{}-{:02x}", slug.empty() ? "x" : slug, fmt::join(std::span(digest).first(4), ""));
}

/// A camera or a person, as Home Assistant sees it.
struct Device {
  std::string node;
  std::string id;
  std::string name;
  const char* model;
  std::string state_topic;
  std::string availability_topic;

  void add_entity(const char* component, const char* entity, Json config, Retained& all) const {
    config["unique_id"] = fmt::format("{}_{}_{}", node, id, entity);
    config["availability_topic"] = availability_topic;
    if (config.contains("value_template")) config["state_topic"] = state_topic;
    config["device"] = {
        {"identifiers", Json::array({node + "_" + id})}, {"name", name}, {"manufacturer", "l1face"}, {"model", model}};
    config["origin"] = {{"name", "l1face"}, {"sw_version", L1FACE_VERSION}};
    all[fmt::format("{}/{}/{}/{}_{}/config", kDiscovery, component, node, id, entity)] = text_of(config);
  }
};

}  // namespace

Topics::Topics(std::string prefix, bool with_faces)
    : prefix_(std::move(prefix)), node_(prefix_), with_faces_(with_faces) {
  std::ranges::replace(node_, '/', '-');
}

std::string Topics::face(const std::string& camera) const {
  return fmt::format("{}/camera/{}/face", prefix_, slug_of(camera));
}
std::string Topics::home_assistants_status() { return fmt::format("{}/status", kDiscovery); }

std::vector<std::string> Topics::filters() const {
  return {prefix_ + "/person/+/state", prefix_ + "/camera/+/state", fmt::format("{}/+/{}/+/config", kDiscovery, node_)};
}

Retained Topics::retained(const Situation& now) const {
  Retained all;
  for (const auto& [title, state] : now.cameras) add_camera(title, now, all);
  for (const std::string& name : now.enrolled) {
    if (now.enrolled.size() <= kMostPeopleAnnounced || now.last_seen.contains(name)) add_person(name, now, all);
  }
  return all;
}

void Topics::add_camera(const std::string& title, const Situation& now, Retained& all) const {
  std::set<std::string> people;
  size_t strangers = 0, unidentified = 0;
  for (const auto& [visit, event] : now.present) {
    if (event.source != title) continue;
    if (event.name && now.enrolled.contains(*event.name)) {
      people.insert(*event.name);
    } else {
      ++unidentified;
      strangers += event.is_stranger() ? 1 : 0;
    }
  }
  const SourceStatus& source = now.cameras.at(title);
  const Device camera{
      node_,   "camera_" + slug_of(title), title, "Camera", fmt::format("{}/camera/{}/state", prefix_, slug_of(title)),
      status()};
  all[camera.state_topic] = text_of({{"camera", title},
                                     {"state", kSourceStateNames.at(static_cast<size_t>(source.state))},
                                     {"problem", source.message.empty() ? Json() : Json(source.line())},
                                     {"people", people},
                                     {"strangers", strangers},
                                     {"unidentified", unidentified}});
  // Home Assistant takes no state beyond 255 characters.
  camera.add_entity("sensor", "people",
                    {{"name", "People"},
                     {"icon", "mdi:account-multiple"},
                     {"json_attributes_topic", camera.state_topic},
                     {"value_template", "{{ (value_json.people | join(', '))[:255] or 'nobody' }}"}},
                    all);
  camera.add_entity("binary_sensor", "stranger",
                    {{"name", "Stranger"},
                     {"device_class", "occupancy"},
                     {"value_template", "{{ 'ON' if value_json.strangers else 'OFF' }}"}},
                    all);
  camera.add_entity("binary_sensor", "unidentified",
                    {{"name", "Unidentified"},
                     {"device_class", "occupancy"},
                     {"value_template", "{{ 'ON' if value_json.unidentified else 'OFF' }}"}},
                    all);
  camera.add_entity("binary_sensor", "connected",
                    {{"name", "Connected"},
                     {"device_class", "connectivity"},
                     {"entity_category", "diagnostic"},
                     {"value_template", "{{ 'ON' if value_json.state == 'running' else 'OFF' }}"}},
                    all);
  if (with_faces_) camera.add_entity("image", "face", {{"name", "Last face"}, {"image_topic", face(title)}}, all);
}

void Topics::add_person(const std::string& name, const Situation& now, Retained& all) const {
  std::set<std::string> cameras;
  for (const auto& [visit, event] : now.present) {
    if (event.name == name) cameras.insert(event.source);
  }
  const Device person{
      node_,   "person_" + slug_of(name), name, "Person", fmt::format("{}/person/{}/state", prefix_, slug_of(name)),
      status()};
  const auto last = now.last_seen.find(name);
  const bool was_seen = last != now.last_seen.end();
  all[person.state_topic] = text_of({{"name", name},
                                     {"present", !cameras.empty()},
                                     {"cameras", cameras},
                                     {"last_camera", was_seen ? Json(last->second.camera) : Json()},
                                     {"last_seen", was_seen ? Json(last->second.clock) : Json()}});
  person.add_entity("binary_sensor", "present",
                    {{"name", "In view"},
                     {"device_class", "occupancy"},
                     {"json_attributes_topic", person.state_topic},
                     {"value_template", "{{ 'ON' if value_json.present else 'OFF' }}"}},
                    all);
  person.add_entity(
      "sensor", "last_seen",
      {{"name", "Last seen"}, {"device_class", "timestamp"}, {"value_template", "{{ value_json.last_seen }}"}}, all);
}

void Topics::recall(const std::string& payload, Situation& now) {
  const Json state = Json::parse(payload, nullptr, false);
  const auto has = [&](const char* key) { return state.contains(key) && state.at(key).is_string(); };
  if (has("name") && has("last_camera") && has("last_seen") && now.enrolled.contains(state.at("name")))
    now.last_seen.try_emplace(state.at("name"), LastSeen{state.at("last_camera"), state.at("last_seen")});
}

LastSeen last_seen_in(const Event& event) { return {event.source, Json::parse(json_line(event)).at("clock")}; }

}  // namespace l1face::mqtt
