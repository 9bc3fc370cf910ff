#include "engine/core/files.h"

#include <cerrno>
#include <fstream>
#include <mutex>
#include <random>
#include <set>
#include <utility>

#include "engine/core/addresses.h"
#include "engine/core/forks.h"
#include "engine/core/huge_pages.h"
#include "engine/core/platform.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

constexpr std::string_view kDraftPrefix = ".l1face-";
constexpr std::string_view kDraftSuffix = ".part";
constexpr std::chrono::milliseconds kUnheldTime{100};

fs::path folder_of(const fs::path& file) {
  std::error_code ignored;
  return fs::is_directory(file, ignored) ? file : fs::absolute(file, ignored).parent_path();
}

/// Removes what killed runs have left, once for each folder. A draft is not held in its first and last moment.
void sweep_drafts(const fs::path& folder) {
  static BriefMutex mutex;
  static std::set<fs::path> swept;
  const std::lock_guard lock(mutex);
  if (!swept.insert(folder).second) return;
  std::error_code failure, ignored;
  for (fs::directory_iterator entry(folder, failure); !failure && entry != end(entry); entry.increment(failure)) {
    const std::string name = entry->path().filename().string();
    if (!name.starts_with(kDraftPrefix) || !name.ends_with(kDraftSuffix)) continue;
    const bool is_new = entry->last_write_time(ignored) > fs::file_time_type::clock::now() - kUnheldTime;
    if (!is_new && platform::is_abandoned(entry->path())) fs::remove(entry->path(), ignored);
  }
}

}  // namespace

std::string no_room_in(const fs::path& file) { return "; make room in " + folder_of(file).string(); }

Error system_error(const fs::path& file, std::string_view action) {
  const int cause = errno;
  std::error_code ignored;
  const bool is_full = cause == ENOSPC && !fs::is_other(file, ignored);
  return Error(cause == ENOENT ? Errc::not_found : Errc::io, file,
               std::string(action) + ": " + std::generic_category().message(cause) + (is_full ? no_room_in(file) : ""));
}

uintmax_t require_file(const fs::path& file) {
  std::error_code failure;
  const fs::file_status status = fs::status(file, failure);
  if (status.type() == fs::file_type::not_found) {
    const bool is_address = scheme_length(file.string()) > 0;
    throw Error(Errc::not_found, file, is_address ? "is an address, and only `live` reads those" : "no such file");
  }
  if (failure) throw Error(Errc::io, file, "cannot read: " + failure.message());
  if (fs::is_directory(status)) throw Error(Errc::bad_format, file, "is a folder, not a file");
  if (!fs::is_regular_file(status)) throw Error(Errc::bad_format, file, "is not a regular file");
  if (!platform::may_read(file)) throw system_error(file, "cannot read");
  const uintmax_t size = fs::file_size(file, failure);
  if (failure) throw Error(Errc::io, file, failure.message());
  if (size == 0) throw Error(Errc::bad_format, file, "the file is empty");
  return size;
}

std::string read_file(const fs::path& file, uintmax_t max_bytes) {
  const uintmax_t size = require_file(file);
  if (size > max_bytes) {
    throw Error(Errc::limit_exceeded, file,
                std::to_string(size) + " bytes is over the limit of " + std::to_string(max_bytes));
  }
  std::string bytes;
  resize_in_huge_pages(bytes, size);
  if (!std::ifstream(file, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size))) {
    throw system_error(file, "cannot read");
  }
  return bytes;
}

AtomicFile::AtomicFile(fs::path target, unsigned mode) : target_(std::move(target)) {
  std::error_code ignored;
  const fs::file_status status = fs::status(target_, ignored);
  if (fs::is_directory(status)) throw Error(Errc::io, target_, "cannot write: it is a folder");
  if (target_ == kStandardOutput || fs::is_other(status)) {
    temporary_ = target_;
    file_ = target_ == kStandardOutput ? platform::open_standard_output() : std::fopen(target_.string().c_str(), "wb");
  } else {
    if (fs::exists(status) && fs::is_symlink(target_, ignored)) target_ = fs::canonical(target_);
    sweep_drafts(folder_of(target_));
    do {
      temporary_ = target_.parent_path() / (std::string(kDraftPrefix) + std::to_string(std::random_device()()));
      file_ = platform::create_file(temporary_ += kDraftSuffix, fs::exists(status) ? kOwnerOnly : mode);
    } while (file_ == nullptr && errno == EEXIST);
  }
  if (file_ == nullptr) throw system_error(target_, "cannot write");
  std::setvbuf(file_, nullptr, _IONBF, 0);
}

AtomicFile::~AtomicFile() {
  if (file_ == nullptr) return;
  std::fclose(file_);
  if (std::error_code ignored; !in_place()) fs::remove(temporary_, ignored);
}

void AtomicFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    bytes.remove_prefix(std::fwrite(bytes.data(), 1, bytes.size(), file_));
    if (!bytes.empty() && errno != EINTR) throw system_error(target_, "cannot write");
  }
}

void AtomicFile::commit() {
  if (!in_place()) platform::copy_access(target_, file_);
  if (!in_place() && !platform::flush_to_disk(file_)) throw system_error(target_, "cannot write");
  std::error_code failure, ignored;
  if (!in_place()) fs::last_write_time(temporary_, fs::file_time_type::clock::now(), ignored);
  std::fclose(std::exchange(file_, nullptr));  // Windows renames no open file.
  if (!in_place()) fs::rename(temporary_, target_, failure);
  if (!failure) return;
  fs::remove(temporary_, ignored);
  throw Error(Errc::io, target_, "cannot write: " + failure.message());
}

void write_file(const fs::path& file, std::string_view bytes) {
  AtomicFile output(file);
  output.write(bytes);
  output.commit();
}

}  // namespace l1face
