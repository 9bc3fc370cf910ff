#include "samples/cli/context.h"

#include <sched.h>

#include <utility>

#include "engine/api/internals.h"
#include "engine/core/files.h"
#include "engine/gallery/gallery_file.h"
#include "engine/jobs/people/settle_precision.h"
#include "engine/jobs/results/outputs.h"
#include "engine/jobs/stored_faces.h"
#include "engine/reference/opencv_network.h"
#include "models/sha256.h"
#include "samples/cli/console.h"
#include "samples/cli/interrupt.h"

namespace l1face::cli {
namespace fs = std::filesystem;

fs::path Context::gallery_path() const { return options.gallery.empty() ? default_gallery_file() : options.gallery; }

int Context::threads() const {
  if (options.threads > 0) return options.threads;
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

const FaceModels& Context::models() {
  if (!models_) {
    std::optional<Progress> bar;
    std::string downloading;
    const auto progress = [&](const std::string& file, uint64_t done, uint64_t total) {
      throw_if_interrupted();
      if (std::exchange(downloading, file) != file) bar.emplace("Downloading " + file);
      bar->update(static_cast<double>(done), static_cast<double>(total));
    };
    keep_opencv_on_one_core();
    models_.emplace(ModelOptions{options.pack, options.models, true, forced_precision(), progress, warn});
  }
  return Internals::networks(*models_);
}

EmbedderId Context::embedder() { return embedder_of(models()); }

std::optional<Precision> Context::forced_precision() const {
  if (options.precision == "auto") return std::nullopt;
  return options.precision == name_of(Precision::int8) ? Precision::int8 : Precision::fp32;
}

Precision Context::precision_of(const fs::path& model) const {
  if (const std::optional<Precision> forced = forced_precision()) return *forced;
  require_file(model);
  return known_precision({.sha256 = sha256_of_file(model)}, verdict_dir()).value_or(Precision::fp32);
}

void Context::try_int8(std::span<const fs::path> files, bool use_gallery) {
  if (!models().precision_is_open()) return;
  const std::optional<GalleryFile> gallery = use_gallery ? GalleryFile::open(gallery_path()) : std::nullopt;
  const std::optional<Precision> verdict =
      settle_precision(models(), verdict_dir(), files, gallery ? &*gallery : nullptr);
  if (!verdict) return;
  note(*verdict == Precision::int8 ? "This embedder gives the same results in int8, so it runs that way from now on."
                                   : "This embedder gives other results in int8, so it stays in fp32.");
}

std::shared_ptr<const Roster> Context::roster() {
  if (!options.gallery.empty()) require_file(options.gallery);
  return std::make_shared<Roster>(load_roster(gallery_path(), embedder()));
}

void Context::check_output(const fs::path& output, std::span<const fs::path> inputs) {
  refuse_to_overwrite(output, inputs);
  const Pack& pack = models().pack();
  refuse_to_overwrite(output,
                      std::array{gallery_path(), fs::path(options.pack), pack.detector.path, pack.embedder.file.path});
}

}  // namespace l1face::cli
