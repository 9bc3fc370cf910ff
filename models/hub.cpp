#include "models/hub.h"

#include <strings.h>

#include <algorithm>

#include "engine/core/environment.h"
#include "engine/core/files.h"
#include "engine/core/sha256.h"
#include "models/user_settings.h"

namespace l1face {
namespace {
namespace fs = std::filesystem;

bool offline() {
  const std::string value = environment({"HF_HUB_OFFLINE"});
  return std::ranges::any_of(std::array{"1", "on", "yes", "true"},
                             [&](const char* word) { return strcasecmp(value.c_str(), word) == 0; });
}

std::string path_in_repository(const ModelFile& file) { return file.hub_path.empty() ? file.name : file.hub_path; }

std::string address_of(const ModelFile& file, const std::string& revision) {
  std::string endpoint = environment({"HF_ENDPOINT"});
  if (endpoint.empty()) endpoint = "https://huggingface.co";
  while (endpoint.ends_with('/')) endpoint.pop_back();
  return endpoint + "/" + file.hub_repository + "/resolve/" + revision + "/" + path_in_repository(file);
}

void create_folder(const fs::path& folder) {
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (failure) throw Error(Errc::io, folder, "cannot create the folder: " + failure.message());
}

}  // namespace

std::optional<fs::path> find_in_hub_cache(const ModelFile& file) {
  std::string repository = file.hub_repository;
  if (repository.find('/') == std::string::npos) return std::nullopt;
  const fs::path snapshots =
      hub_cache_dir() / ("models--" + repository.replace(repository.find('/'), 1, "--")) / "snapshots";
  std::error_code failure, ignored;
  for (fs::directory_iterator entry(snapshots, failure); !failure && entry != end(entry); entry.increment(failure)) {
    fs::path copy = entry->path() / path_in_repository(file);
    if (fs::is_regular_file(copy, ignored) && !fs::is_empty(copy, ignored) && sha256_of_file(copy) == file.sha256)
      return copy;
  }
  return std::nullopt;
}

fs::path download_from_hub(const ModelFile& file, const fs::path& folder, const LocateOptions& options) {
  // Pack files are checked as they are read, but a Pack can also be filled in by hand.
  if (fs::path(file.name).has_parent_path() || file.name.starts_with('.') || file.sha256.empty()) {
    throw Error(Errc::invalid_argument, file.name, "a download needs a plain file name and a SHA-256");
  }
  if (offline()) throw Error(Errc::network, "HF_HUB_OFFLINE is set");

  fs::path target = folder / file.name;
  std::optional<AtomicFile> output;  // Opened at the first byte, so that a refusal leaves no trace.
  Sha256 hash;
  uint64_t done = 0;
  const BodySink sink = [&](std::string_view piece, uint64_t total) {
    done += piece.size();
    if (done > (file.bytes > 0 ? file.bytes : ModelFile::kMaxBytes)) {
      throw Error(Errc::network, "the server sent more bytes than the file has");
    }
    if (!output && !piece.empty()) {
      create_folder(folder);
      output.emplace(target);
    }
    if (output) output->write(piece);
    hash.update(piece);
    if (options.progress) options.progress(file.name, done, file.bytes > 0 ? file.bytes : total);
  };
  const std::string token = environment({"HF_TOKEN"});
  try {
    options.get(address_of(file, file.hub_revision), token, sink);
  } catch (const NoSuchAddress&) {
    // Some mirrors have only the main branch. The hash says whether that is the same file.
    if (done > 0 || file.hub_revision == "main") throw;
    options.get(address_of(file, "main"), token, sink);
  }
  if (!output || hash.finish() != file.sha256) throw Error(Errc::network, "the server's bytes have the wrong SHA-256");
  output->commit();
  return target;
}

}  // namespace l1face
