#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace l1face {

/// The canonical names in a text file that has one a line. It may be UTF-8, or UTF-16 with a byte order mark, and have
/// any system's line ends. Blank lines do not count. An error names the file and the line.
std::vector<std::string> read_name_list(const std::filesystem::path& file);

}  // namespace l1face
