#include "engine/storage/is_database.h"

#include <sqlite3.h>

#include <memory>

#include "engine/core/forks.h"

namespace l1face::sqlite {

std::string header_bytes(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) return {};
  const NoFork within_sqlite;
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(std::filesystem::absolute(file, ignored).c_str(), &handle,
                                     SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
  const std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)> owner(handle, sqlite3_close_v2);
  sqlite3_file* raw = nullptr;
  if (status == SQLITE_OK) sqlite3_file_control(handle, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&raw));
  constexpr int kHeaderSize = 100;
  std::string header(kHeaderSize, '\0');
  if (raw != nullptr && raw->pMethods != nullptr) raw->pMethods->xRead(raw, header.data(), kHeaderSize, 0);
  return header.starts_with("SQLite format 3") ? header : "";
}

bool is_database(const std::filesystem::path& file) { return !header_bytes(file).empty(); }

}  // namespace l1face::sqlite
