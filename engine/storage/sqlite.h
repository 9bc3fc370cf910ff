// A small owner of SQLite's handles, for files that hold biometric data. Every failure is an Error of the form
// "PATH: cause". One thread at a time uses a Database and its statements. Calls into SQLite hold off forks, since it
// has mutexes of its own.
#pragma once

#include <l1face/error.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/core/forks.h"

struct sqlite3;
struct sqlite3_stmt;

namespace l1face::sqlite {

using Blob = std::span<const std::byte>;

template <class Values>
Blob as_blob(const Values& values) {
  return std::as_bytes(std::span(values));
}

class Upgrade;

/// What marks a database as one kind of our files.
struct Format {
  const char* noun;  ///< For messages, as in "gallery".
  int32_t application_id;
  int version;                          ///< The one that is written, and the newest that can be read.
  void (*upgrade)(Upgrade&) = nullptr;  ///< From any earlier version to that one.
};

/// Where a database that has no name lives.
enum class Scratch {
  memory,  ///< It never touches the disk.
  disk,    ///< What outgrows the cache goes to a file that has no name.
};

enum class Access { read, write };

/// Runs `work`, and breaks it off where it would wait for a locked file. Returns whether it finished.
bool unless_locked(const std::function<void()>& work);

class Statement;

class Database {
 public:
  /// Makes `file`, readable by its owner alone, with what `fill` puts into it. The file appears whole or not at all.
  /// If one of that name turns up first, that one stays, and this returns false.
  static bool create(const std::filesystem::path& file, const Format& format,
                     const std::function<void(Database&)>& fill);

  /// Opens a file that exists. Refuses one of another kind, one that is cut short and one from a newer version.
  /// One of an earlier version is upgraded in one step or, if it cannot or may not be written, read as if it had been.
  Database(const std::filesystem::path& file, const Format& format, Access access = Access::write);
  /// An empty one that is gone with this object.
  Database(const Format& format, Scratch place);
  ~Database();
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  const std::filesystem::path& file() const { return file_; }

  /// Runs statements that have no parameters and whose rows do not matter.
  void execute(const std::string& sql);
  /// For a literal that is run often. Run it to its end each time, or it keeps its lock.
  Statement& prepared(const char* sql);
  /// The first column of the first row.
  int64_t integer(std::string_view sql);
  /// Of the last statement that wrote: how many rows it changed, and the id of the last that it inserted.
  int changes() const;
  int64_t last_id() const;
  /// Differs from its last value if another connection has changed the file since. Takes microseconds.
  int64_t revision() { return integer("PRAGMA data_version"); }
  /// Whether a write could succeed. A file that gives nobody leave to write counts as read-only for root too.
  bool is_writable() const;
  void require_writable() const;
  /// Whether it is a file of an earlier version that has changed since it was opened. Open it again then.
  bool is_stale() { return stand_ins_revision_ && revision() != stand_ins_revision_; }

  /// Runs `change` in one transaction, or as part of the one that is under way.
  void write(const std::function<void()>& change);
  /// The same for a change of this file and `other`, whose tables it can then name too.
  void write_with(const std::filesystem::path& other, const std::function<void()>& change);
  /// For what is worth keeping but can be worked out again: runs `change` in a transaction, unless the file is
  /// read-only or full, or that would mean waiting for another program. Returns whether it did.
  bool write_if_free(const std::function<void()>& change);
  bool is_in_transaction() const;
  /// Ends whatever a thread that is gone had begun. Throws if that was a change to a file, which is the parent's to
  /// end.
  void roll_back_after_fork();
  /// Writes the file afresh from its rows, so that it has no free space.
  void compact(Scratch place);
  /// Leaves no byte of a deleted row in the file. It reads every page, but writes only over the leftovers. It compacts
  /// the file instead if a quarter of it is free, or find_leftovers() cannot account for it.
  void wipe(Scratch place);
  /// Where each table and index starts, the schema included.
  std::vector<int64_t> root_pages();
  /// Writes its rows as of one moment to a new file that only its owner can read.
  void copy_to(const std::filesystem::path& file);
  /// Reads every page of `table`, or of the whole file if that is empty, and throws if one is damaged.
  void check_pages(const std::string& table = "");

  /// The error for content that breaks the format's rules.
  Error damaged(const std::string& detail) const;

 private:
  friend class Statement;
  friend class Transaction;

  Database(std::filesystem::path file, const std::string& storage, const Format& format);
  void upgrade(bool may_write);
  Error foreign() const;
  /// Has SQLite wait for other programs' locks, and tells of a long wait.
  void wait_patiently();
  /// SQLite counts its locks for the whole process, but a child has none of its parent's.
  void disown_locks();
  bool zero_leftovers();
  /// Throws unless `status` is a success.
  void check(int status) const;

  std::filesystem::path file_;
  Format format_;
  bool is_protected_ = false;
  bool is_parents_ = false;  ///< Whether it was changing a file when this process was forked.
  std::optional<int64_t> stand_ins_revision_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::unordered_map<const char*, std::unique_ptr<Statement>> prepared_;
  std::optional<AfterFork> in_child_;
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

  /// What `read` makes of each row.
  template <class Read>
  auto collect(Read read) {
    std::vector<decltype(read(*this))> values;
    for_each_row([&](const Statement& row) { values.push_back(read(row)); });
    return values;
  }
  /// The same for a statement that gives at most one.
  template <class Read>
  auto first(Read read) {
    std::optional<decltype(read(*this))> value;
    for_each_row([&](const Statement& row) { value = read(row); });
    return value;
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

inline int64_t integer_in(const Statement& row) { return row.integer(0); }
inline std::string bytes_in(const Statement& row) { return std::string(row.text(0)); }

/// Rolls back unless commit() is reached. A reader sees one moment throughout; a writer first waits for its turn. One
/// within another is part of that.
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
  bool is_nested_;
  bool is_open_ = true;
};

/// The steps from an earlier version of a format. They change the file or, if that is only read, give this connection
/// tables of its own that stand in for the file's. Foreign keys are not checked meanwhile.
class Upgrade {
 public:
  Upgrade(Database& upgraded, bool changes_the_file) : database(upgraded), is_real(changes_the_file) {}

  /// Makes way for a new table of this name. The rows are in old_NAME until the end. If the file lacks the table,
  /// that is empty and has `columns`.
  void retire(const std::string& table, const std::string& columns = "");
  /// Runs CREATE statements.
  void define(std::string sql);
  void finish();

  Database& database;
  const bool is_real;
  const int64_t version = database.integer("PRAGMA user_version");

 private:
  std::map<std::string, int64_t> last_ids_;  ///< Of the retired tables, so that none is given out again.
};

}  // namespace l1face::sqlite
