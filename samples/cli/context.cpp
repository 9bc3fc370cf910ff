#include "samples/cli/context.h"

#include <l1face/about.h>

#include <utility>

#include "samples/cli/console.h"
#include "samples/cli/interrupt.h"

namespace l1face::cli {
namespace fs = std::filesystem;

fs::path Context::gallery_path() const { return options.gallery.empty() ? Gallery::default_file() : options.gallery; }

ModelOptions Context::model_options() const {
  ModelOptions chosen{.pack = options.pack, .folder = options.models, .download = true, .warn = warn};
  if (options.precision != "auto")
    chosen.precision = options.precision == name_of(Precision::int8) ? Precision::int8 : Precision::fp32;
  return chosen;
}

const Models& Context::models() {
  if (models_) return *models_;
  std::optional<Progress> bar;
  std::string downloading;
  ModelOptions chosen = model_options();
  chosen.progress = [&](const std::string& file, uint64_t done, uint64_t total) {
    throw_if_interrupted();
    if (std::exchange(downloading, file) != file) bar.emplace("Downloading " + file);
    bar->update(static_cast<double>(done), static_cast<double>(total));
  };
  keep_to_one_core();
  return models_.emplace(chosen);
}

Gallery Context::gallery_to_read() {
  if (std::error_code ignored; !options.gallery.empty() && !fs::exists(options.gallery, ignored))
    throw Error(Errc::not_found, options.gallery, "no such file");
  return gallery();
}

std::vector<fs::path> Context::files_to_keep(std::vector<fs::path> inputs) {
  models();  // They may have to be downloaded first.
  const PackInfo pack = describe_pack(model_options());
  inputs.insert(inputs.end(), {gallery_path(), pack.file, pack.detector.path, pack.embedder.path});
  return inputs;
}

void note_precision(std::optional<Precision> verdict) {
  if (!verdict) return;
  note(*verdict == Precision::int8 ? "This embedder gives the same results in int8, so it runs that way from now on."
                                   : "This embedder gives other results in int8, so it stays in fp32.");
}

}  // namespace l1face::cli
