#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/gallery/gallery_file.h"
#include "engine/jobs/stored_faces.h"
#include "engine/pipeline/thresholds.h"
#include "models/locate.h"
#include "models/pack_file.h"
#include "models/user_settings.h"
#include "samples/cli/console.h"
#include "samples/cli/context.h"
#include "samples/cli/verbs.h"
#include "simd/cpu.h"
#include "simd/dispatch.h"

namespace l1face::cli {
namespace {

void show(std::string_view label, const std::string& value) {
  print(fmt::format("{:<10}{}\n", label, printable(value)));
}

void show_machine(const Context& context) {
  const simd::Cpu& cpu = simd::cpu();
  show("CPU", cpu.name);
  show("Caches",
       fmt::format("L1 {} KiB, L2 {} KiB, L3 {} KiB", cpu.l1_bytes >> 10, cpu.l2_bytes >> 10, cpu.l3_bytes >> 10));
  std::vector<std::string_view> usable;
  for (const simd::InstructionSet& set : simd::instruction_sets()) {
    if (set.usable) usable.emplace_back(set.kernels->name);
  }
  show("Kernels", fmt::format("{} (L1FACE_ISA may be {})", simd::active_kernels().name, fmt::join(usable, ", ")));
  show("Threads", std::to_string(context.threads()));
}

/// Returns the embedder if the pack's files are here. Nothing is downloaded.
std::optional<EmbedderId> show_pack(Context& context) {
  const Pack pack = load_pack(context.options.pack);
  show("Pack", fmt::format("{}, pair threshold {}", pack.name, pack.pair_threshold));
  const auto detector = find_local(pack, pack.detector, {.models_dir = context.options.models});
  const auto embedder = find_local(pack, pack.embedder.file, {.models_dir = context.options.models});
  const std::string absent = " is not here yet; see `l1face models`";
  show("Detector", detector ? detector->string() : pack.detector.name + absent);
  show("Embedder", embedder ? embedder->string() : pack.embedder.file.name + absent);
  if (!detector || !embedder) return std::nullopt;

  const FaceModels& models = context.models();
  show("", fmt::format("{} values, on {}", models.dim(), describe(models.verdict())));
  show("Precision",
       fmt::format("detector {}, embedder {}{}", name_of(models.detector_precision()),
                   name_of(models.embedder_precision()),
                   models.precision_is_open() ? " until `enroll` or `calibrate` has tried int8 on 20 faces" : ""));
  return embedder_of(models);
}

void show_gallery(const std::filesystem::path& file, const std::optional<EmbedderId>& embedder) {
  const std::optional<GalleryFile> gallery = GalleryFile::open(file);
  show("Gallery", file.string() + (gallery ? "" : " does not exist yet"));
  if (!gallery) return;
  const std::vector<Person> people = gallery->people();
  size_t templates = 0;
  for (const Person& person : people) templates += person.templates;
  const bool usable = !embedder || embedder->sha256 == gallery->embedder().sha256;
  show("", fmt::format("people: {}, templates: {}, made with {}{}", people.size(), templates, gallery->embedder().name,
                       usable ? "" : ", so this pack cannot use it"));
}

void show_threshold(Context& context, const EmbedderId& embedder) {
  const std::optional<GalleryFile> gallery = GalleryFile::open(context.gallery_path());
  if (gallery && gallery->embedder().sha256 != embedder.sha256) return;
  const Roster roster = gallery ? gallery->roster() : Roster(embedder.dim);
  const Thresholds thresholds(context.models().pack(), roster);
  show("Threshold", fmt::format("{:.3f}, to name about {:g}% of strangers with this gallery",
                                thresholds.for_templates(roster.size(), Thresholds::kDefaultFalseAlarm),
                                100 * Thresholds::kDefaultFalseAlarm));
  show("", "calibration: " + thresholds.calibration().origin);
}

Exit info(Context& context) {
  show("l1face", L1FACE_VERSION);
  show_machine(context);
  show("Downloads", download_dir().string());
  const std::optional<EmbedderId> embedder = show_pack(context);
  show_gallery(context.gallery_path(), embedder);
  if (embedder) show_threshold(context, *embedder);
  return Exit::done;
}

}  // namespace

void add_info(Command& program) {
  program.verb("info", "Show the CPU, the kernels in use, the pack, the gallery and its threshold").on_run(info);
}

}  // namespace l1face::cli
