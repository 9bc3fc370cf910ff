#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "engine/core/files.h"
#include "engine/core/progress.h"
#include "engine/core/sha256.h"
#include "engine/reports/exports.h"
#include "engine/storage/is_database.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

bool is_same_file(const fs::path& original, const fs::path& other) {
  std::error_code ignored;
  return fs::is_regular_file(other, ignored) && fs::file_size(other, ignored) == fs::file_size(original, ignored) &&
         !sqlite::is_database(other) && sha256_of_file(other) == sha256_of_file(original);
}

/// Nothing is ever replaced: a file that has the name stays, and unless it is the same, the copy is numbered.
void copy_original(const fs::path& original, const fs::path& folder) {
  std::error_code failure;
  fs::path target = folder / original.filename();
  for (int copy = 2; fs::exists(fs::symlink_status(target, failure)); ++copy) {
    if (is_same_file(original, target)) return;
    target = folder / fmt::format("{}-{}{}", original.stem().native(), copy, original.extension().native());
  }
  const auto mode = static_cast<unsigned>(fs::status(original, failure).permissions());
  AtomicFile copy(target, (mode & AtomicFile::kUsualMode) | AtomicFile::kOwnerOnly);
  std::ifstream in(original, std::ios::binary);
  for (std::string block(1 << 20, '\0'); in.read(block.data(), std::ssize(block)).gcount() > 0;)
    copy.write({block.data(), static_cast<size_t>(in.gcount())});
  if (!in.eof()) throw system_error(original, "cannot read");
  copy.commit();
  fs::last_write_time(target, fs::last_write_time(original, failure), failure);  // It may be the only date there is.
}

}  // namespace

void make_folder(const fs::path& folder) {
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (failure) throw Error(Errc::io, folder, "cannot make the folder: " + failure.message());
}

void copy_originals(const Findings& findings, const fs::path& folder, const ErrorSink& passed_over,
                    const ProgressSink& progress) {
  const auto has_rows = [](const FileFindings& file) { return !file.segments.empty() && !file.is_copy; };
  if (std::ranges::any_of(findings.files, has_rows)) make_folder(folder);
  for_each_unchanged(findings, has_rows, passed_over, [&](size_t i) {
    if (progress) progress(static_cast<double>(i) / static_cast<double>(findings.files.size()));
    copy_original(findings.files[i].path, folder);
  });
}

}  // namespace l1face
