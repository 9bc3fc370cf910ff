#include <l1face/models.h>

#include "engine/reference/opencv_network.h"
#include "models/locate.h"
#include "models/pack_file.h"
#include "models/user_settings.h"

namespace l1face {
namespace {

/// A damaged file is only a warning, so that `calibrate` can replace it.
void adopt_user_calibration(Pack& pack, const WarningSink& warn) {
  const std::filesystem::path file = user_calibration_file(pack);
  if (std::error_code ignored; !std::filesystem::exists(file, ignored)) return;
  try {
    pack.calibration = load_calibration(file);
  } catch (const Error& error) {
    if (!warn) return;
    warn(std::string(error.what()) + "; this calibration is not used, so delete it or run `l1face calibrate` again");
  }
}

}  // namespace

Models::Models(const ModelOptions& options) {
  Pack pack = load_pack(options.pack.empty() ? default_pack() : options.pack);
  locate_files(pack, {.models_dir = options.folder.empty() ? default_models_dir() : options.folder,
                      .progress = options.progress,
                      .may_download = options.download});
  adopt_user_calibration(pack, options.warn);
  networks_ = std::make_shared<FaceModels>(
      std::move(pack), LoadOptions{load_with_opencv, verdict_dir(), options.warn, options.precision});
}

const std::string& Models::name() const { return networks_->pack().name; }
const std::string& Models::embedder_hash() const { return networks_->pack().embedder.file.sha256; }
size_t Models::dim() const { return networks_->dim(); }
float Models::pair_threshold() const { return networks_->pack().pair_threshold; }

}  // namespace l1face
