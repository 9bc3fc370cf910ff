// A process loses all its locks on a file when it closes any descriptor of that file, and two writers then damage the
// database. Only SQLite knows which descriptors to keep open, so nothing else may open one, even to see what it is.
#pragma once

#include <filesystem>

namespace l1face::sqlite {

/// Whether `file` is an SQLite database, whoever made it. It takes no lock, and disturbs none.
bool is_database(const std::filesystem::path& file);

}  // namespace l1face::sqlite
