#include "models/hub.h"

#include <strings.h>

#include <algorithm>

#include "engine/core/environment.h"
#include "engine/core/files.h"
#include "engine/core/sha256.h"
#include "models/http.h"

namespace l1face {
namespace {
namespace fs = std::filesystem;

bool offline() {
  const std::string value = environment({"HF_HUB_OFFLINE"});
  return std::ranges::any_of(std::array{"1", "on", "yes", "true"},
                             [&](const char* word) { return strcasecmp(value.c_str(), word) == 0; });
}

std::string address_of(const ModelFile& file) {
  std::string endpoint = environment({"HF_ENDPOINT"});
  if (endpoint.empty()) endpoint = "https://huggingface.co";
  while (endpoint.ends_with('/')) endpoint.pop_back();
  return endpoint + "/" + file.hub_repository + "/resolve/" + file.hub_revision + "/" +
         (file.hub_path.empty() ? file.name : file.hub_path);
}

void create_folder(const fs::path& folder) {
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (failure) throw Error(Errc::io, folder, "cannot create the folder: " + failure.message());
}

}  // namespace

fs::path download_from_hub(const ModelFile& file, const fs::path& folder, const DownloadProgress& progress) {
  // Pack files are checked as they are read, but a Pack can also be filled in by hand.
  if (fs::path(file.name).has_parent_path() || file.name.starts_with('.') || file.sha256.empty()) {
    throw Error(Errc::invalid_argument, file.name, "a download needs a plain file name and a SHA-256");
  }
  if (offline()) throw Error(Errc::network, "HF_HUB_OFFLINE is set");

  fs::path target = folder / file.name;
  std::optional<AtomicFile> output;  // Opened at the first byte, so that a refusal leaves no trace.
  Sha256 hash;
  uint64_t done = 0;
  http_get(address_of(file), [&](std::string_view piece, uint64_t total) {
    done += piece.size();
    if (done > (file.bytes > 0 ? file.bytes : ModelFile::kMaxBytes)) {
      throw Error(Errc::network, "the server sent more bytes than the file has");
    }
    if (!output) {
      create_folder(folder);
      output.emplace(target);
    }
    output->write(piece);
    hash.update(piece);
    if (progress) progress(file.name, done, file.bytes > 0 ? file.bytes : total);
  });
  if (!output || hash.finish() != file.sha256) throw Error(Errc::network, "the server's bytes have the wrong SHA-256");
  output->commit();
  return target;
}

}  // namespace l1face
