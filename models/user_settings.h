// The user's own folders and defaults, from the environment. None of these paths need exist.
#pragma once

#include <filesystem>
#include <string>

#include "models/pack.h"

namespace l1face {

/// $L1FACE_PACK, or else "sface".
std::string default_pack();
std::filesystem::path home_dir();
/// $L1FACE_MODELS, or else empty.
std::filesystem::path default_models_dir();

/// Both lie in $XDG_CACHE_HOME/l1face or ~/.cache/l1face.
std::filesystem::path download_dir();
std::filesystem::path verdict_dir();
/// Hugging Face's own: $HF_HUB_CACHE, $HF_HOME/hub, or huggingface/hub where the user's caches are.
std::filesystem::path hub_cache_dir();

/// Both lie in $XDG_DATA_HOME/l1face or ~/.local/share/l1face.
std::filesystem::path default_gallery_file();
/// Requires the hash of the pack's embedder.
std::filesystem::path user_calibration_file(const Pack& pack);

}  // namespace l1face
