// The zones that were drawn in the page, in a small JSON file: for each camera's name, a list of boxes.
#pragma once

#include <l1face/watch.h>

namespace l1face::server {

using ZonesByCamera = std::map<std::string, std::vector<Box>>;

/// None if there is no such file. Throws if it is damaged, so that nothing is watched which the user has shut out.
ZonesByCamera read_drawn_zones(const std::filesystem::path& file);
/// Leaves those of the other cameras as they are in the file.
void save_drawn_zones(const std::filesystem::path& file, const std::string& camera, const std::vector<Box>& zones);

/// Gives `cameras`, which are those of `sources`, their drawn zones after the ones that they have.
std::vector<CameraOptions> with_drawn_zones(std::vector<CameraOptions> cameras, const std::vector<std::string>& sources,
                                            const std::filesystem::path& file);

}  // namespace l1face::server
