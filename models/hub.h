// Downloads from Hugging Face, or from the mirror that HF_ENDPOINT names.
#pragma once

#include "models/locate.h"

namespace l1face {

/// The very file, if Hugging Face's own tools have downloaded it.
std::optional<std::filesystem::path> find_in_hub_cache(const ModelFile& file);

/// Puts `file` into `folder`, whole and with the right hash or not at all, and returns its path.
/// If the hub cannot be had, or HF_HUB_OFFLINE forbids it, throws Errc::network with the cause alone.
std::filesystem::path download_from_hub(const ModelFile& file, const std::filesystem::path& folder,
                                        const LocateOptions& options);

}  // namespace l1face
