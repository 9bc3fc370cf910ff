#pragma once

#include <l1face/image.h>

#include <filesystem>

namespace l1face::cli {

/// Writes an RGB picture as a JPEG if the file's name says so, and otherwise as a PNG.
void write_screenshot(const std::filesystem::path& file, const Image& picture);

}  // namespace l1face::cli
