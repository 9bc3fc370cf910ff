// A small owner of SQLite's handles, for files that hold biometric data. Every failure is an Error of the form
// "PATH: cause". One thread at a time uses a Database and its statements.
#pragma once

#include <l1face/error.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

struct sqlite3;
struct sqlite3_stmt;

namespace l1face::sqlite {

using Blob = std::span<const std::byte>;

template <class Values>
Blob as_blob(const Values& values) {
  return std::as_bytes(std::span(values));
}

/// What marks a database as one kind of our files.
struct Format {
  const char* noun;  ///< For messages, as in "gallery".
  int32_t application_id;
  int version;  ///< The one that is written, and the newest that can be read.
};

/// Where a database that has no name lives.
enum class Scratch {
  memory,  ///< It never touches the disk.
  disk,    ///< What outgrows the cache goes to a file that has no name.
};

class Statement;

class Database {
 public:
  /// Makes `file`, readable by its owner alone, with what `fill` puts into it. The file appears whole or not at all.
  /// If one of that name turns up first, that one stays, and this returns false.
  static bool create(const std::filesystem::path& file, const Format& format,
                     const std::function<void(Database&)>& fill);

  /// Opens a file that exists. Refuses one of another kind, one that is cut short and one from a newer version.
  Database(const std::filesystem::path& file, const Format& format);
  /// An empty one that is gone with this object.
  Database(const Format& format, Scratch place);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  const std::filesystem::path& file() const { return file_; }

  /// Runs statements that have no parameters and whose rows do not matter.
  void execute(const std::string& sql);
  /// The first column of the first row.
  int64_t integer(std::string_view sql);
  bool has_table(std::string_view name);
  /// Of the last statement that wrote: how many rows it changed, and the id of the last that it inserted.
  int changes() const;
  int64_t last_id() const;
  /// Differs from its last value if another connection has changed the file since. Takes microseconds.
  int64_t revision() { return integer("PRAGMA data_version"); }
  /// Whether a write could succeed. A file that gives nobody leave to write counts as read-only for root too.
  bool is_writable() const;
  /// For what is worth keeping but can be worked out again: runs `write` in a transaction, unless the file is
  /// read-only or full, or that would mean waiting for another program. Returns whether it did.
  bool write_if_free(const std::function<void()>& write);
  /// Reads every page of `table`, or of the whole file if that is empty, and throws if one is damaged.
  void check_pages(const std::string& table = "");

  /// The error for content that breaks the format's rules.
  Error damaged(const std::string& detail) const;

 private:
  friend class Statement;
  friend class Transaction;

  Database(std::filesystem::path file, const std::string& storage, const Format& format);
  Error foreign() const;
  /// Has SQLite wait for other programs' locks, and tells of a long wait.
  void wait_patiently();
  /// Throws unless `status` is a success.
  void check(int status) const;

  std::filesystem::path file_;
  Format format_;
  bool is_protected_ = false;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

class Statement {
 public:
  Statement(Database& database, std::string_view sql);

  /// Starts afresh with a copy of these values as the parameters.
  template <class... Values>
  Statement& with(const Values&... values) {
    reset();
    [[maybe_unused]] int position = 0;
    (bind(++position, values), ...);
    return *this;
  }
  /// Moves to the next row, and returns false if there is none.
  bool next();
  /// Runs to the end.
  void run();
  /// Calls `visit` at each row. Even if that throws, the statement then holds no lock.
  template <class Visit>
  void for_each_row(Visit visit) {
    try {
      while (next()) visit(std::as_const(*this));
    } catch (...) {
      reset();
      throw;
    }
  }

  /// Columns of the current row, counted from 0. Views last until the next row.
  bool is_null(int column) const;
  int64_t integer(int column) const;
  std::string_view text(int column) const;
  Blob blob(int column) const;

 private:
  void reset();
  void bind(int position, int64_t value);
  void bind(int position, std::string_view value);
  void bind(int position, Blob value);

  Database& database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

/// Rolls back unless commit() is reached. A reader sees one moment throughout; a writer first waits for its turn.
class Transaction {
 public:
  enum class Kind { read, write };

  Transaction(Database& database, Kind kind);
  ~Transaction();
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;

  void commit();

 private:
  Database& database_;
};

}  // namespace l1face::sqlite
