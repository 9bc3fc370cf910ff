#include "samples/server/drawn_zones.h"

#include <l1face/atomic_file.h>

#include <fstream>

#include "samples/server/views.h"

namespace l1face::server {
namespace {

/// As a JSON file can hold it.
std::string key_of(const std::string& camera) { return Json::parse(json(camera).body); }

}  // namespace

ZonesByCamera read_drawn_zones(const std::filesystem::path& file) try {
  if (std::error_code ignored; !std::filesystem::exists(file, ignored)) return {};
  std::ifstream in(file);
  if (!in) throw system_error(file, "cannot read");
  ZonesByCamera all;
  for (const auto& [camera, zones] : Json::parse(in).get<std::map<std::string, Json>>())
    all[camera] = zones_from(zones);
  return all;
} catch (const std::exception& error) {
  if (const auto* own = dynamic_cast<const Error*>(&error); own != nullptr && own->file() == file) throw;
  throw Error(Errc::bad_format, file, std::string("does not hold the zones of cameras: ") + error.what());
}

void save_drawn_zones(const std::filesystem::path& file, const std::string& camera, const std::vector<Box>& zones) {
  ZonesByCamera all = read_drawn_zones(file);
  all[key_of(camera)] = zones;
  Json text = Json::object();
  for (const auto& [name, boxes] : all) {
    if (!boxes.empty()) text[name] = json_of_zones(boxes);
  }
  std::error_code ignored;  // Writing the file gives the better error.
  std::filesystem::create_directories(file.parent_path(), ignored);
  AtomicFile out(file);
  out.write(text.dump() + "\n");
  out.commit();
}

std::vector<CameraOptions> with_drawn_zones(std::vector<CameraOptions> cameras, const std::vector<std::string>& sources,
                                            const std::filesystem::path& file) {
  if (sources.empty()) return cameras;
  ZonesByCamera drawn = read_drawn_zones(file);
  cameras.resize(sources.size());
  for (size_t i = 0; const std::string& title : titles_of(sources, cameras))
    std::ranges::copy(drawn[key_of(title)], std::back_inserter(cameras[i++].zones));
  return cameras;
}

}  // namespace l1face::server
