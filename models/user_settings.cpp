#include "models/user_settings.h"

#include <l1face/error.h>

#include "engine/core/environment.h"
#include "models/pack_file.h"

namespace l1face {
namespace {
namespace fs = std::filesystem;

fs::path our_folder(const char* variable, const char* in_home) {
  const fs::path base = environment({variable});
  return (base.is_absolute() ? base : home_dir() / in_home) / "l1face";
}

fs::path cache_dir() { return our_folder("XDG_CACHE_HOME", ".cache"); }
fs::path data_dir() { return our_folder("XDG_DATA_HOME", ".local/share"); }

}  // namespace

std::string default_pack() {
  const std::string chosen = environment({"L1FACE_PACK"});
  return chosen.empty() ? std::string(kDefaultPack) : chosen;
}

fs::path home_dir() { return environment({"HOME"}); }
fs::path default_models_dir() { return environment({"L1FACE_MODELS"}); }
fs::path download_dir() { return cache_dir() / "models"; }
fs::path verdict_dir() { return cache_dir() / "verdicts"; }

fs::path default_gallery_file() {
  if (data_dir().is_relative()) throw Error(Errc::not_found, "HOME is not set, so name the gallery's file");
  return data_dir() / "gallery.db";
}

fs::path user_calibration_file(const Pack& pack) {
  const auto named = [](const std::string& hash) { return data_dir() / "calibrations" / (hash + ".json"); };
  const std::string& own = pack.embedder.file.sha256;
  std::error_code ignored;
  return named(fs::exists(named(own), ignored) ? own : embedder_hash_of(own));
}

std::filesystem::path hub_cache_dir() {
  if (const std::string folder = environment({"HF_HUB_CACHE"}); !folder.empty()) return folder;
  const std::filesystem::path home = environment({"HF_HOME"});
  return (home.empty() ? cache_dir().parent_path() / "huggingface" : home) / "hub";
}

}  // namespace l1face
