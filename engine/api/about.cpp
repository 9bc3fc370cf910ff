#include <l1face/about.h>

#include "engine/api/internals.h"
#include "engine/core/system.h"
#include "engine/reference/opencv_network.h"
#include "models/pack_file.h"
#include "models/user_settings.h"
#include "simd/cpu.h"
#include "simd/dispatch.h"

namespace l1face {
namespace {

PackInfo info_of(const Pack& pack, const ModelOptions& options) {
  const auto describe_file = [&](const ModelFile& model) {
    const std::vector<ModelFile> here = find_local(pack, model, locate_options(options));
    const ModelFile& file = here.empty() ? model : here.front();
    const uint64_t bytes = file.bytes != 0 ? file.bytes : status_of(file.path).value_or(FileStatus{}).size;
    return ModelFileInfo{file.name,           bytes,
                         file.licence,        file.path,
                         file.hub_repository, file.publisher_urls.empty() ? "" : file.publisher_urls.front()};
  };
  return {pack.name,
          pack.description,
          pack.name == kDefaultPack,
          pack.folder.empty() ? "" : pack_choice(options),
          pack.pair_threshold,
          describe_file(pack.detector),
          describe_file(pack.embedder.file)};
}

}  // namespace

MachineInfo describe_machine() {
  const simd::Cpu& cpu = simd::cpu();
  MachineInfo machine{
      cpu.name,      {cpu.l1_bytes, cpu.l2_bytes, cpu.l3_bytes}, usable_cores(), simd::active_kernels().name, {},
      download_dir()};
  for (const simd::InstructionSet& set : simd::instruction_sets()) {
    if (set.usable) machine.usable_kernels.emplace_back(set.kernels->name);
  }
  return machine;
}

PackInfo describe_pack(const ModelOptions& options) { return info_of(load_pack(pack_choice(options)), options); }

std::vector<PackInfo> list_packs(const ModelOptions& options) {
  std::vector<PackInfo> packs;
  for (const Pack& pack : builtin_packs()) packs.push_back(info_of(pack, options));
  if (PackInfo chosen = describe_pack(options); !chosen.file.empty()) packs.push_back(std::move(chosen));
  return packs;
}

void keep_to_one_core() { keep_opencv_on_one_core(); }

}  // namespace l1face
