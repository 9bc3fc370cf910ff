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

/// Fills in the size and hash of what lies at the file's path, or throws why that is not the file.
ModelFile checked(ModelFile file) {
  const uintmax_t bytes = require_file(file.path);
  if (bytes > ModelFile::kMaxBytes) throw Error(Errc::limit_exceeded, file.path, "a model may have at most 1 GiB");
  if (file.bytes != 0 && bytes != file.bytes) {
    throw Error(Errc::bad_format, file.path,
                fmt::format("is cut short or another file: it has {} bytes, not {}", bytes, file.bytes));
  }
  const std::string sha256 = sha256_of_file(file.path);
  if (!file.sha256.empty() && sha256 != file.sha256) {
    throw Error(Errc::bad_format, file.path,
                fmt::format("is damaged or another file: its SHA-256 is {}, not {}", sha256, file.sha256));
  }
  file.bytes = bytes;
  file.sha256 = sha256;
  return file;
}

/// Returns whether the model is here. A bad file is an error, unless it is only the cache's copy of one on the hub.
bool adopt_local(const Pack& pack, ModelFile& model, const LocateOptions& options) {
  for (const ModelFile& file : find_local(pack, model, options)) {
    try {
      model = checked(file);
      return true;
    } catch (const Error& error) {
      const bool replaceable = !file.hub_repository.empty() && file.path == download_dir() / file.name;
      if (error.code() != Errc::bad_format || !replaceable) throw;
    }
  }
  return false;
}

/// The first of the model's files that the hub has.
ModelFile download(const ModelFile& model, const LocateOptions& options) {
  std::exception_ptr first_miss;
  for (ModelFile& file : model.each_file()) {
    try {
      file.path = download_from_hub(file, download_dir(), options);
      return checked(file);
    } catch (const NoSuchAddress&) {
      if (!first_miss) first_miss = std::current_exception();
    }
  }
  std::rethrow_exception(first_miss);
}

std::string explain_missing(const Pack& pack, const ModelFile& file, const LocateOptions& options,
                            const std::string& download_failure) {
  std::string lines = fmt::format("\n  {}: {}", file.name,
                                  find_local(pack, file, options).empty() ? "not found" : "its copy is damaged");
  if (!download_failure.empty()) lines += ", and it cannot be downloaded (" + download_failure + ")";
  if (!file.publisher_urls.empty()) lines += "\n    " + file.publisher_urls.back();
  if (!file.sha256.empty()) lines += "\n    SHA-256 " + file.sha256;
  return lines;
}

}  // namespace

std::vector<ModelFile> find_local(const Pack& pack, const ModelFile& model, const LocateOptions& options) {
  std::vector<ModelFile> found;
  for (const std::string& folder : search_folders(pack, options)) {
    for (ModelFile& file : model.each_file()) {
      file.path = fs::path(folder) / file.name;
      if (std::error_code ignored; fs::exists(file.path, ignored)) found.push_back(file);
    }
  }
  if (!found.empty()) return found;
  for (ModelFile& file : model.each_file()) {
    file.path = find_in_hub_cache(file).value_or("");
    if (!file.path.empty()) return {file};
  }
  return {};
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
  const bool may_download = options.may_download && options.get != nullptr;
  if (pack.is_non_commercial && !absent.empty() && may_download && options.warn)
    options.warn(pack.name + " is about to be downloaded, and its licence allows non-commercial research only");
  std::vector<std::string> missing;
  for (ModelFile* file : absent) {
    if (file->hub_repository.empty() || !may_download) {
      const char* remedy =
          options.get != nullptr
              ? "downloads are off: turn them on"
              : "the library for frames has no network code; the l1face program fetches models into the cache";
      missing.push_back(explain_missing(pack, *file, options, file->hub_repository.empty() ? "" : remedy));
      continue;
    }
    try {
      *file = download(*file, options);
    } catch (const Error& error) {
      if (error.code() != Errc::network) throw;
      missing.push_back(explain_missing(pack, *file, options, error.what()));
    }
  }
  if (missing.empty()) return;
  throw LongError(
      Errc::not_found,
      fmt::format(
          "the models of {} are not in {}:{}\nDownload {}{}, and name the folder of the models, or set $L1FACE_MODELS.",
          pack.name, fmt::join(search_folders(pack, options), " or "), fmt::join(missing, ""),
          missing.size() == 1 ? "it" : "both", pack.is_non_commercial ? " (for non-commercial research only)" : ""));
}

}  // namespace l1face
