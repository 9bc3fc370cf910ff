// Turns a configuration file into the options that it stands for. Only config_file.cpp includes toml++.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace l1face::cli {

/// One value for one option.
struct Setting {
  std::string key;
  std::string place;       ///< "FILE:LINE", for messages.
  std::string option;      ///< "--port", or "SOURCE".
  std::string text{};      ///< As on the command line.
  bool is_switch = false;  ///< It is true or false.
  bool is_empty = false;   ///< It stands for an empty list, of which only the key can be wrong.
  bool is_of_camera = false;
  std::string verb{};  ///< If only that one takes it.
};

/// In the file's order. Throws a UsageError that names the line if it is no TOML, or a camera's table is wrong.
std::vector<Setting> read_config(const std::filesystem::path& file);

/// What a path in that file means: a relative one starts at its folder, and "~/" at the user's home.
std::string path_in_config(const std::filesystem::path& file, const std::string& path);

}  // namespace l1face::cli
