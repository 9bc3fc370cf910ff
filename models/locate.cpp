#include "models/locate.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/core/files.h"
#include "engine/core/sha256.h"
#include "models/hub.h"
#include "models/user_settings.h"

namespace l1face {
namespace {
namespace fs = std::filesystem;

std::vector<std::string> search_folders(const Pack& pack, const LocateOptions& options) {
  std::vector<std::string> folders;
  const fs::path publishers = pack.publisher_folder.empty() ? fs::path() : home_dir() / pack.publisher_folder;
  for (const fs::path& folder : {pack.folder, options.models_dir, download_dir(), publishers}) {
    if (!folder.empty() && (folders.empty() || folders.back() != folder)) folders.push_back(folder);
  }
  return folders;
}

/// Takes `path` as `file`, or throws why it is not.
void adopt(ModelFile& file, const fs::path& path) {
  const uintmax_t bytes = require_file(path);
  if (bytes > ModelFile::kMaxBytes) throw Error(Errc::limit_exceeded, path, "a model may have at most 1 GiB");
  if (file.bytes != 0 && bytes != file.bytes) {
    throw Error(Errc::bad_format, path,
                fmt::format("is cut short or another file: it has {} bytes, not {}", bytes, file.bytes));
  }
  const std::string sha256 = sha256_of_file(path);
  if (!file.sha256.empty() && sha256 != file.sha256) {
    throw Error(Errc::bad_format, path,
                fmt::format("is damaged or another file: its SHA-256 is {}, not {}", sha256, file.sha256));
  }
  file.path = path;
  file.bytes = bytes;
  file.sha256 = sha256;
}

/// Returns whether the file is here. A bad one is an error, unless it is only the cache's copy of a file on the hub.
bool adopt_local(const Pack& pack, ModelFile& file, const LocateOptions& options) {
  const std::optional<fs::path> path = find_local(pack, file, options);
  if (!path) return false;
  try {
    adopt(file, *path);
    return true;
  } catch (const Error& error) {
    const bool replaceable = !file.hub_repository.empty() && *path == download_dir() / file.name;
    if (error.code() != Errc::bad_format || !replaceable) throw;
    return false;
  }
}

std::string explain_missing(const Pack& pack, const ModelFile& file, const LocateOptions& options,
                            const std::string& download_failure) {
  std::string lines =
      fmt::format("\n  {}: {}", file.name, find_local(pack, file, options) ? "its copy is damaged" : "not found");
  if (!download_failure.empty()) lines += ", and it cannot be downloaded (" + download_failure + ")";
  if (!file.publisher_urls.empty()) lines += "\n    " + file.publisher_urls.back();
  if (!file.sha256.empty()) lines += "\n    SHA-256 " + file.sha256;
  return lines;
}

}  // namespace

std::optional<fs::path> find_local(const Pack& pack, const ModelFile& file, const LocateOptions& options) {
  for (const std::string& folder : search_folders(pack, options)) {
    std::error_code ignored;
    if (fs::path path = fs::path(folder) / file.name; fs::exists(path, ignored)) return path;
  }
  return find_in_hub_cache(file);
}

void locate_files(Pack& pack, const LocateOptions& options) {
  if (std::error_code ignored; !options.models_dir.empty() && !fs::is_directory(options.models_dir, ignored)) {
    throw Error(Errc::not_found, options.models_dir, "no such folder of models");
  }
  // Both files are checked before either is downloaded, so that a bad one costs no transfer.
  std::vector<ModelFile*> absent;
  for (ModelFile* file : {&pack.detector, &pack.embedder.file}) {
    if (!adopt_local(pack, *file, options)) absent.push_back(file);
  }
  if (pack.is_non_commercial && !absent.empty() && options.may_download && options.warn)
    options.warn(pack.name + " is about to be downloaded, and its licence allows non-commercial research only");
  std::vector<std::string> missing;
  for (ModelFile* file : absent) {
    if (file->hub_repository.empty() || !options.may_download) {
      const char* remedy = "downloads are off: turn them on, or run `l1face models --fetch`";
      missing.push_back(explain_missing(pack, *file, options, file->hub_repository.empty() ? "" : remedy));
      continue;
    }
    try {
      adopt(*file, download_from_hub(*file, download_dir(), options.progress));
    } catch (const Error& error) {
      if (error.code() != Errc::network) throw;
      missing.push_back(explain_missing(pack, *file, options, error.what()));
    }
  }
  if (missing.empty()) return;
  throw LongError(
      Errc::not_found,
      fmt::format(
          "the models of {} are not in {}:{}\nDownload {}{}, and give the folder as --models DIR or $L1FACE_MODELS.",
          pack.name, fmt::join(search_folders(pack, options), " or "), fmt::join(missing, ""),
          missing.size() == 1 ? "it" : "both", pack.is_non_commercial ? " (for non-commercial research only)" : ""));
}

}  // namespace l1face
