// Finds a pack's model files: beside the pack, in a folder of the user's, in the cache, and last on the hub.
#pragma once

#include <l1face/error.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "models/http.h"
#include "models/pack.h"

namespace l1face {

/// Called again and again while `file` arrives. `total` is 0 if unknown. Throwing stops the download.
using DownloadProgress = std::function<void(const std::string& file, uint64_t done, uint64_t total)>;

struct LocateOptions {
  std::filesystem::path models_dir;  ///< The user's own folder of models. May be empty.
  DownloadProgress progress;         ///< May be empty.
  bool may_download = true;
  WarningSink warn;       ///< Hears, before a download, of a licence that restricts its use.
  HttpGet get = nullptr;  ///< Null in the library that has no network code.
};

/// The model's files that seem to be on this computer, with their paths, in the order of choice. Their content is not
/// checked.
std::vector<ModelFile> find_local(const Pack& pack, const ModelFile& model, const LocateOptions& options);

/// Fills in the path, size and hash of both of the pack's files, or puts an alternative in a file's place. The network
/// is used only for a file that is on the hub and nowhere here. A file whose hash is not the pack's is an
/// Errc::bad_format. If files cannot be had, one Errc::not_found lists them all, and says where to get them.
void locate_files(Pack& pack, const LocateOptions& options = {});

}  // namespace l1face
