// The readers of users' photos, videos and sidecars. The decoders under them are others' and are not instrumented, so
// the fuzzer is led only by our own code.
#pragma once

#include <filesystem>
#include <string_view>

namespace l1face::fuzz {

void read_media_file(const std::filesystem::path& file);
/// Reads `packet` as each kind of sidecar of `photo`, and adds a face to it.
void update_sidecar(const std::filesystem::path& photo, std::string_view packet);

}  // namespace l1face::fuzz
