#include "engine/archive/store/file_identity.h"

#include <fmt/format.h>

#include <charconv>
#include <fstream>

#include "engine/core/files.h"
#include "engine/core/sha256.h"
#include "engine/core/system.h"
#include "engine/media/media_kind.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

// Part of the format: other values would have every archive decoded again.
constexpr int64_t kSamples = 64;
constexpr int64_t kSampleBytes = 16 << 10;

std::string stamp_text(const FileStatus& status) {
  return fmt::format("{} {}.{:09}", status.size, status.modified.first, status.modified.second);
}

}  // namespace

FileStamp stamp_of(const fs::path& media) {
  require_file(media);
  const std::optional<FileStatus> status = status_of(media);
  if (!status) throw system_error(media, "cannot read");
  return {status->size, stamp_text(*status)};
}

std::chrono::sys_days day_in(const std::string& stamp) {
  using namespace std::chrono;
  std::time_t seconds = system_clock::to_time_t(system_clock::now());
  std::from_chars(stamp.data() + stamp.find(' ') + 1, stamp.data() + stamp.size(), seconds);
  std::tm local{};
  localtime_r(&seconds, &local);
  return year(local.tm_year + 1900) / (local.tm_mon + 1) / local.tm_mday;
}

FileState state_of(const fs::path& media, const std::string& stamp) {
  const std::optional<FileStatus> status = status_of(media);
  if (!status) return FileState::gone;
  return stamp_text(*status) == stamp ? FileState::unchanged : FileState::changed;
}

fs::path index_path(const fs::path& media) { return media.empty() ? media : fs::absolute(media).lexically_normal(); }

FileSamples::FileSamples(const fs::path& media, int64_t size) : bytes_(std::min(size, kSamples * kSampleBytes), '\0') {
  require_media(media);
  std::ifstream stream(media, std::ios::binary);
  const int64_t pieces = size == std::ssize(bytes_) ? 1 : kSamples;
  const int64_t length = std::ssize(bytes_) / pieces;
  for (int64_t i = 0; i < pieces; ++i) {
    if (!stream.seekg(i * (size - length) / (kSamples - 1)).read(&bytes_[i * length], length))
      throw system_error(media, "cannot read");
  }
}

std::string FileSamples::fingerprint(const std::string& stamp) const {
  Sha256 hash;
  hash.update(stamp);
  hash.update(bytes_);
  return hash.finish();
}

}  // namespace l1face
