#include "engine/storage/is_database.h"

#include <sqlite3.h>

#include <memory>
#include <string>

namespace l1face::sqlite {

bool is_database(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) return false;
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(std::filesystem::absolute(file, ignored).c_str(), &handle,
                                     SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
  const std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)> owner(handle, sqlite3_close_v2);
  sqlite3_file* raw = nullptr;
  if (status == SQLITE_OK) sqlite3_file_control(handle, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&raw));
  constexpr std::string_view kMagic = "SQLite format 3";
  std::string start(kMagic.size(), '\0');
  return raw != nullptr && raw->pMethods != nullptr &&
         raw->pMethods->xRead(raw, start.data(), kMagic.size(), 0) == SQLITE_OK && start == kMagic;
}

}  // namespace l1face::sqlite
