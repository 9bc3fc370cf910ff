#include "engine/storage/sqlite.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <l1face/descriptor.h>
#include <l1face/scratch_folder.h>
#include <l1face/waiting.h>
#include <sqlite3.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <thread>

#include "engine/core/files.h"
#include "engine/storage/leftovers.h"

namespace l1face::sqlite {
namespace {
namespace fs = std::filesystem;

// Most waits are over within the quick tries. The user hears of one after 3 seconds, and it ends after 10 minutes.
constexpr int kQuickTries = 20;
constexpr int kMillisecondsATry = 10;
constexpr int kTriesBeforeNotice = 3000 / kMillisecondsATry;
constexpr int kMostTries = 600'000 / kMillisecondsATry;
/// Long enough for a reader to finish a page of its work, and too short for a user to notice.
constexpr int kBriefWaitMilliseconds = 100;

// The rollback journal, unlike a write-ahead log, leaves one file at rest and no old pages beside it. EXTRA also
// flushes the journal's removal, which is the moment of commit.
constexpr const char* kSettings =
    "PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;"
    "PRAGMA temp_store = MEMORY; PRAGMA synchronous = EXTRA";

std::atomic<WaitNotice> wait_notice = nullptr;

/// No Error, so that nothing on its way takes it for a fault of the file.
struct WouldWait {};
thread_local bool may_wait = true;

template <auto kFunction, class... Arguments>
int call(Arguments... arguments) {
  const NoFork within_sqlite;
  return kFunction(arguments...);
}

int run_sql(sqlite3* handle, const char* sql) { return call<sqlite3_exec>(handle, sql, nullptr, nullptr, nullptr); }

/// Null if there is no such file.
sqlite3_file* file_of(sqlite3* handle, const char* name) {
  sqlite3_file* raw = nullptr;
  call<sqlite3_file_control>(handle, name, SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&raw));
  return raw != nullptr && raw->pMethods != nullptr ? raw : nullptr;
}

/// A new, empty file of mode 0600 on the disk of `target`, which is removed unless it is published.
/// It keeps no descriptor, because closing one would drop all the locks that this process holds on the file.
class Draft {
 public:
  explicit Draft(fs::path target)
      : target_(std::move(target)),
        folder_(target_.parent_path() / ".l1face-unfinished-"),
        path_(folder_.path() / "draft") {
    const int descriptor = open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, AtomicFile::kOwnerOnly);
    if (descriptor < 0) throw system_error(target_, "cannot create");
    close(descriptor);
  }

  const fs::path& path() const { return path_; }

  /// Takes the target's name if that is free. Some file systems offer only one of the two ways to do so.
  bool publish() const {
    if (renameat2(AT_FDCWD, path_.c_str(), AT_FDCWD, target_.c_str(), RENAME_NOREPLACE) == 0) return true;
    if (errno != EEXIST && link(path_.c_str(), target_.c_str()) == 0) return true;
    if (errno != EEXIST) throw system_error(target_, "cannot create");
    return false;
  }

 private:
  fs::path target_;
  ScratchFolder folder_;
  fs::path path_;
};

/// An absolute path cannot be taken for ":memory:" or a "file:" address.
std::string existing(const fs::path& file) {
  require_file(file);
  return fs::absolute(file);
}

}  // namespace

bool unless_locked(const std::function<void()>& work) try {
  const auto allow = [](bool* flag) { *flag = true; };
  const std::unique_ptr<bool, decltype(allow)> afterwards(&may_wait);
  may_wait = false;
  work();
  return true;
} catch (const WouldWait&) {
  return false;
}

bool Database::create(const fs::path& file, const Format& format, const std::function<void(Database&)>& fill) {
  std::error_code failure;
  if (file.has_parent_path()) fs::create_directories(file.parent_path(), failure);
  if (failure) throw Error(Errc::io, file, "cannot create its folder: " + failure.message());
  const Draft draft(file);
  {
    Database database(file, fs::absolute(draft.path()), format);
    Transaction transaction(database, Transaction::Kind::write);
    database.execute(
        fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", format.application_id, format.version));
    fill(database);
    transaction.commit();
  }
  return draft.publish();
}

Database::Database(fs::path file, const std::string& storage, const Format& format)
    : file_(std::move(file)), format_(format), handle_(nullptr, call<sqlite3_close_v2>) {
  const NoFork within_sqlite;
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(storage.c_str(), &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(handle);
  check(status);
  in_child_.emplace([this] { disown_locks(); });
  wait_patiently();
  // Our formats have neither triggers nor views, and a file must not be able to make us run its own.
  sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  execute(kSettings);
}

Database::Database(const Format& format, Scratch place)
    : Database(std::string("the temporary ") + format.noun, place == Scratch::memory ? ":memory:" : "", format) {}

Database::Database(const fs::path& file, const Format& format, Access access) : Database(file, existing(file), format) {
  Transaction snapshot(*this, Transaction::Kind::read);
  if (integer("PRAGMA application_id") != format.application_id) throw foreign();
  const int64_t version = integer("PRAGMA user_version");
  if (version > format.version) {
    throw Error(Errc::unsupported, file_,
                fmt::format("this {} has format version {}, from a newer l1face; this one reads up to version {}",
                            format.noun, version, format.version));
  }
  if (version < 1) throw damaged("it has no format version");
  // SQLite notices missing pages, but pads a partial one with zeros.
  if (require_file(file_) % integer("PRAGMA page_size") != 0) throw damaged("it is cut short");
  using enum fs::perms;
  is_protected_ =
      access == Access::read || (fs::status(file).permissions() & (owner_write | group_write | others_write)) == none;
  snapshot.commit();
  if (version == format.version) return;
  try {
    upgrade(is_writable());
  } catch (const Error& error) {
    if (error.code() != Errc::io) throw;
    upgrade(false);  // Its folder is read-only, its disk is full, or another program goes on writing to it.
  }
}

void Database::upgrade(bool may_write) {
  execute("PRAGMA foreign_keys = OFF");
  if (may_write) sqlite3_busy_timeout(handle_.get(), kTriesBeforeNotice * kMillisecondsATry);
  Transaction transaction(*this, may_write ? Transaction::Kind::write : Transaction::Kind::read);
  wait_patiently();
  Upgrade steps(*this, may_write);
  if (steps.version < format_.version) {  // Another program may have been quicker.
    format_.upgrade(steps);
    steps.finish();
    if (may_write) {
      execute(fmt::format("PRAGMA user_version = {}", format_.version));
    } else {
      is_protected_ = true;
      stand_ins_revision_ = revision();
    }
  }
  transaction.commit();
  execute("PRAGMA foreign_keys = ON");
}

void Database::execute(const std::string& sql) { check(run_sql(handle_.get(), sql.c_str())); }

// In one step, so that no child finds it holding locks after it has stopped watching for forks.
Database::~Database() {
  const NoFork within_sqlite;
  if (is_parents_) std::ignore = handle_.release();  // Closing would roll that change back.
  prepared_.clear();
  handle_.reset();
  in_child_.reset();
}

Statement& Database::prepared(const char* sql) {
  std::unique_ptr<Statement>& statement = prepared_[sql];
  if (!statement) statement = std::make_unique<Statement>(*this, sql);
  return *statement;
}

int64_t Database::integer(std::string_view sql) {
  Statement statement(*this, sql);
  return statement.next() ? statement.integer(0) : 0;
}

int Database::changes() const { return sqlite3_changes(handle_.get()); }
int64_t Database::last_id() const { return sqlite3_last_insert_rowid(handle_.get()); }

bool Database::is_writable() const { return !is_protected_ && sqlite3_db_readonly(handle_.get(), "main") == 0; }

void Database::wait_patiently() {
  const auto wait = [](void* self, int tries) {
    if (!may_wait) return 0;
    NoFork::lift_for([&] {
      if (const auto notice = wait_notice.load(); notice && tries == kTriesBeforeNotice)
        notice(static_cast<Database*>(self)->file_);
      std::this_thread::sleep_for(std::chrono::milliseconds(tries < kQuickTries ? 1 : kMillisecondsATry));
    });
    return tries < kMostTries ? 1 : 0;
  };
  sqlite3_busy_handler(handle_.get(), wait, this);
}

void Database::disown_locks() {
  for (const char* name : {"main", "other"}) {
    sqlite3_file* raw = file_of(handle_.get(), name);
    if (raw == nullptr) continue;
    is_parents_ |= sqlite3_txn_state(handle_.get(), name) == SQLITE_TXN_WRITE;
    raw->pMethods->xUnlock(raw, SQLITE_LOCK_NONE);
  }
}

void Database::roll_back_after_fork() {
  if (is_parents_) throw Error(Errc::io, file_, "this process was forked amid a change to one of its stores");
  for (sqlite3_stmt* it = nullptr; (it = sqlite3_next_stmt(handle_.get(), it)) != nullptr;) call<sqlite3_reset>(it);
  if (is_in_transaction()) execute("ROLLBACK");
  run_sql(handle_.get(), "DETACH other");
}

void Database::require_writable() const {
  if (is_writable()) return;
  throw Error(Errc::io, file_,
              fmt::format("the {} is read-only{}; it can be asked, but not changed", format_.noun,
                          stand_ins_revision_ ? ", or was too busy or short of space to be upgraded" : ""));
}

bool Database::is_in_transaction() const { return sqlite3_get_autocommit(handle_.get()) == 0; }

void Database::write(const std::function<void()>& change) {
  require_writable();
  Transaction transaction(*this, Transaction::Kind::write);
  change();
  transaction.commit();
}

void Database::write_with(const fs::path& other, const std::function<void()>& change) {
  Statement(*this, "ATTACH ? AS other").with(existing(other)).run();
  const auto detach = [](sqlite3* handle) { run_sql(handle, "DETACH other"); };
  const std::unique_ptr<sqlite3, decltype(detach)> afterwards(handle_.get());
  execute("PRAGMA other.synchronous = EXTRA");
  write(change);
}

// There is a write-ahead log to empty only if another program has switched the file to one.
void Database::compact(Scratch place) {
  require_writable();
  execute(fmt::format("PRAGMA temp_store = {}; VACUUM; PRAGMA temp_store = MEMORY; PRAGMA wal_checkpoint(TRUNCATE)",
                      place == Scratch::disk ? "FILE" : "MEMORY"));
}

std::vector<int64_t> Database::root_pages() {
  return Statement(*this, "SELECT 1 UNION ALL SELECT rootpage FROM sqlite_schema WHERE rootpage").collect(integer_in);
}

void Database::wipe(Scratch place) {
  const bool is_worth_compacting = 4 * integer("PRAGMA freelist_count") > integer("PRAGMA page_count");
  if (is_worth_compacting || !zero_leftovers()) compact(place);
}

// Nothing reads those bytes, so this needs no journal, and readers may go on. But a page that is in a cache would bring
// them back when it is written. So ours is emptied, and a commit outdates the others.
bool Database::zero_leftovers() {
  require_writable();
  const bool is_all_in_file = !std::string_view(sqlite3_db_filename(handle_.get(), "main")).empty();
  if (!is_all_in_file || is_in_transaction()) return false;
  sqlite3_file* raw = file_of(handle_.get(), "main");
  const auto require = [&](int status) {
    if (status != SQLITE_OK) throw Error(Errc::io, file_, sqlite3_errstr(status));
  };
  const auto read = [&](int64_t offset, std::span<uint8_t> bytes) {
    require(raw->pMethods->xRead(raw, bytes.data(), static_cast<int>(bytes.size()), offset));
  };
  Transaction transaction(*this, Transaction::Kind::write);
  const std::optional<std::vector<Extent>> leftovers = find_leftovers(read, integer("PRAGMA page_count"), root_pages());
  if (!leftovers) return false;
  const std::vector<uint8_t> zeros(integer("PRAGMA page_size"));
  for (const auto [offset, size] : *leftovers)
    require(raw->pMethods->xWrite(raw, zeros.data(), static_cast<int>(size), offset));
  execute(fmt::format("PRAGMA shrink_memory; PRAGMA user_version = {}", format_.version));
  transaction.commit();
  return true;
}

void Database::copy_to(const fs::path& file) {
  const Descriptor copy(open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, AtomicFile::kOwnerOnly));
  if (copy.get() < 0) throw system_error(file, "cannot create");
  try {
    Statement(*this, "VACUUM INTO ?").with(fs::absolute(file).native()).run();
  } catch (const Error& error) {
    if (error.code() != Errc::io) throw;
    throw Error(Errc::io, file, fmt::format("cannot copy {} there; is the disk full?", file_.native()));
  }
  if (fsync(copy.get()) != 0) throw system_error(file, "cannot write");
}

bool Database::write_if_free(const std::function<void()>& change) {
  if (!is_writable()) return false;
  const auto wait_long = [](Database* self) { self->wait_patiently(); };
  const std::unique_ptr<Database, decltype(wait_long)> afterwards(this);
  try {
    sqlite3_busy_timeout(handle_.get(), 0);
    Transaction transaction(*this, Transaction::Kind::write);
    sqlite3_busy_timeout(handle_.get(), kBriefWaitMilliseconds);
    change();
    transaction.commit();
    return true;
  } catch (const Error& error) {
    if (error.code() != Errc::io) throw;
    return false;
  }
}

void Database::check_pages(const std::string& table) {
  Statement findings(*this, "PRAGMA quick_check(" + (table.empty() ? "1" : table) + ")");
  if (!findings.next() || findings.text(0) != "ok") throw damaged("it fails SQLite's check");
}

Error Database::damaged(const std::string& detail) const {
  return Error(Errc::bad_format, file_,
               fmt::format("the {} is damaged ({}); restore it from a backup", format_.noun, detail));
}

Error Database::foreign() const {
  return Error(Errc::bad_format, file_, fmt::format("not an l1face {}", format_.noun));
}

void Database::check(int status) const {
  switch (status) {
    case SQLITE_OK:
    case SQLITE_ROW:
    case SQLITE_DONE:
      return;
    case SQLITE_NOMEM:
      throw std::bad_alloc();
    case SQLITE_NOTADB:
      throw foreign();
    case SQLITE_CORRUPT:
      throw damaged("pages are missing or garbled");
    case SQLITE_ERROR:  // Our statements are fixed, so the file's tables are not what they should be.
      throw damaged(sqlite3_errmsg(handle_.get()));
    case SQLITE_BUSY:
      if (!may_wait) throw WouldWait();
      throw Error(Errc::io, file_, "another program keeps it locked");
    case SQLITE_FULL: {
      const std::string_view place = sqlite3_db_filename(handle_.get(), "main");
      throw Error(Errc::io, file_,
                  "the disk is full" + (place.empty() ? "; make room in $TMPDIR or /var/tmp" : no_room_in(place)));
    }
    default:
      throw Error(Errc::io, file_, sqlite3_errmsg(handle_.get()));
  }
}

Statement::Statement(Database& database, std::string_view sql)
    : database_(database), handle_(nullptr, call<sqlite3_finalize>) {
  sqlite3_stmt* handle = nullptr;
  database.check(
      call<sqlite3_prepare_v2>(database.handle_.get(), sql.data(), static_cast<int>(sql.size()), &handle, nullptr));
  handle_.reset(handle);
}

bool Statement::next() {
  const int status = call<sqlite3_step>(handle_.get());
  database_.check(status);
  return status == SQLITE_ROW;
}

void Statement::run() {
  while (next()) {
  }
}

bool Statement::is_null(int column) const { return sqlite3_column_type(handle_.get(), column) == SQLITE_NULL; }
int64_t Statement::integer(int column) const { return sqlite3_column_int64(handle_.get(), column); }

std::string_view Statement::text(int column) const {
  const Blob bytes = blob(column);
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

Blob Statement::blob(int column) const {
  const NoFork within_sqlite;
  const auto* bytes = static_cast<const std::byte*>(sqlite3_column_blob(handle_.get(), column));
  return {bytes, static_cast<size_t>(sqlite3_column_bytes(handle_.get(), column))};
}

void Statement::reset() { call<sqlite3_reset>(handle_.get()); }
void Statement::bind(int position, int64_t value) {
  database_.check(call<sqlite3_bind_int64>(handle_.get(), position, value));
}

void Statement::bind(int position, std::string_view value) {
  database_.check(call<sqlite3_bind_text64>(handle_.get(), position, value.empty() ? "" : value.data(), value.size(),
                                            SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Statement::bind(int position, Blob value) {
  database_.check(
      value.empty() ? call<sqlite3_bind_zeroblob>(handle_.get(), position, 0)
                    : call<sqlite3_bind_blob64>(handle_.get(), position, value.data(), value.size(), SQLITE_TRANSIENT));
}

Transaction::Transaction(Database& database, Kind kind)
    : database_(database), is_nested_(database.is_in_transaction()) {
  database.execute(is_nested_ ? "SAVEPOINT part" : kind == Kind::write ? "BEGIN IMMEDIATE" : "BEGIN");
}

Transaction::~Transaction() {
  if (!is_open_ || !database_.is_in_transaction()) return;
  run_sql(database_.handle_.get(), is_nested_ ? "ROLLBACK TO part; RELEASE part" : "ROLLBACK");
}

void Transaction::commit() {
  database_.execute(is_nested_ ? "RELEASE part" : "COMMIT");
  is_open_ = false;
}

void Upgrade::retire(const std::string& table, const std::string& columns) {
  last_ids_[table] = Statement(database, "SELECT seq FROM main.sqlite_sequence WHERE name = ?")
                         .with(table)
                         .first(integer_in)
                         .value_or(0);
  if (!Statement(database, "SELECT 1 FROM main.sqlite_schema WHERE name = ?").with(table).first(integer_in))
    return database.execute(fmt::format("CREATE TEMP TABLE old_{} ({})", table, columns));
  database.execute(fmt::format("CREATE TEMP TABLE old_{0} AS SELECT * FROM main.{0}", table));
  if (is_real) database.execute("DROP TABLE main." + table);
}

void Upgrade::define(std::string sql) {
  constexpr std::string_view kCreate = "CREATE TABLE ";
  for (size_t at = 0; !is_real && (at = sql.find(kCreate, at)) != std::string::npos;)
    sql.replace(at, kCreate.size(), "CREATE TEMP TABLE ");
  database.execute(sql);
}

void Upgrade::finish() {
  for (const auto& [table, last_id] : last_ids_) {
    database.execute("DROP TABLE temp.old_" + table);
    if (!is_real || last_id == 0) continue;
    Statement taken(database, "DELETE FROM main.sqlite_sequence WHERE name = ? RETURNING seq");
    const int64_t last = std::max(last_id, taken.with(table).first(integer_in).value_or(0));
    Statement(database, "INSERT INTO main.sqlite_sequence VALUES (?, ?)").with(table, last).run();
  }
}

}  // namespace l1face::sqlite

void l1face::set_wait_notice(WaitNotice notice) { sqlite::wait_notice = notice; }
