#include <fmt/format.h>
#include <fmt/ranges.h>

#include <l1face/about.h>

#include "samples/cli/console.h"
#include "samples/cli/context.h"
#include "samples/cli/hints.h"
#include "samples/cli/people.h"
#include "samples/cli/verbs.h"
namespace l1face::cli {
namespace {

void show(std::string_view label, const std::string& value) {
  print(fmt::format("{:<10}{}\n", label, printable(value)));
}

void show_machine(const Context& context) {
  const MachineInfo machine = describe_machine();
  const auto [l1, l2, l3] = machine.cache_bytes;
  show("CPU", machine.cpu);
  show("Caches", fmt::format("L1 {} KiB, L2 {} KiB, L3 {} KiB", l1 >> 10, l2 >> 10, l3 >> 10));
  show("Kernels", fmt::format("{} (L1FACE_ISA may be {})", machine.kernels, fmt::join(machine.usable_kernels, ", ")));
  show("Threads", std::to_string(context.options.threads > 0 ? context.options.threads : machine.cores));
  show("Downloads", machine.downloads);
}

/// Returns the models if the pack's files are here. Nothing is downloaded.
const Models* show_pack(Context& context) {
  const PackInfo pack = describe_pack(context.model_options());
  show("Pack", fmt::format("{}, pair threshold {}", pack.name, pack.pair_threshold));
  for (const auto& [label, file] : {std::pair{"Detector", &pack.detector}, {"Embedder", &pack.embedder}})
    show(label, file->path.empty() ? file->name + " is not here yet; see `l1face models`" : file->path.string());
  if (pack.detector.path.empty() || pack.embedder.path.empty()) return nullptr;

  const Models& models = context.models();
  const RuntimeInfo runtime = models.runtime();
  show("", fmt::format("{} values, on {}", models.dim(), runtime.embedder_runs_on));
  show("Precision",
       fmt::format("detector {}, embedder {}{}", name_of(runtime.detector), name_of(runtime.embedder),
                   runtime.int8_is_untried ? " until `enroll` or `calibrate` has tried int8 on 20 faces" : ""));
  return &models;
}

/// Returns whether `models` can use it.
bool show_gallery(const std::filesystem::path& file, const Models* models) {
  const GalleryFile gallery(file);
  show("Gallery", file.string() + (gallery.exists() ? "" : " does not exist yet"));
  if (!gallery.exists()) return true;
  const std::vector<Person> people = gallery.people();
  const bool usable = models == nullptr || models->embedder_hash() == gallery.embedder_hash();
  show("", fmt::format("people: {}, templates: {}, made with {}{}", people.size(), count_templates(people),
                       gallery.pack(), usable ? "" : ", so this pack cannot use it"));
  return usable;
}

Exit info(Context& context) {
  show("l1face", L1FACE_VERSION);
  show_machine(context);
  const Models* models = show_pack(context);
  if (!show_gallery(context.gallery_path(), models) || models == nullptr) return Exit::done;
  const Gallery gallery = context.gallery();
  show("Threshold", fmt::format("{:.3f}, for an ordinary, clear face with this gallery", gallery.threshold()));
  show("", "calibration: " + with_hints(gallery.threshold_basis()));
  return Exit::done;
}

}  // namespace

void add_info(Command& program) {
  program.verb("info", "Show the CPU, the kernels in use, the pack, the gallery and its threshold").on_run(info);
}

}  // namespace l1face::cli
