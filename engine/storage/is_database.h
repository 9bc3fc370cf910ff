// A process loses all its locks on a file when it closes any descriptor of that file, and two writers then damage the
// database. Only SQLite knows which descriptors to keep open, so nothing else may open one, even to see what it is.
#pragma once

#include <filesystem>
#include <string>

namespace l1face::sqlite {

// These take no lock, and disturb none.
/// The start of an SQLite database, which changes with each commit. Empty if `file` is none.
std::string header_bytes(const std::filesystem::path& file);
/// Whether `file` is one, whoever made it.
bool is_database(const std::filesystem::path& file);

}  // namespace l1face::sqlite
