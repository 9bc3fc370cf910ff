// The machine and the packs, as `l1face info` and `l1face models` show them. Nothing here loads or downloads a model.
//
//   std::puts(l1face::describe_machine().kernels.c_str());
//
// Threads: any thread may call these.
#pragma once

#include <l1face/models.h>

namespace l1face {

struct MachineInfo {
  std::string cpu;
  std::array<size_t, 3> cache_bytes{};      ///< From L1 to L3.
  int cores = 0;                            ///< That this process may use.
  std::string kernels;                      ///< The instruction set in use,
  std::vector<std::string> usable_kernels;  ///< and all that $L1FACE_ISA may name.
  std::filesystem::path downloads;
};

struct ModelFileInfo {
  std::string name;
  uint64_t bytes = 0;  ///< 0 if unknown. The texts are empty if the pack does not say.
  std::string licence;
  std::filesystem::path path;  ///< Empty if it is not on this computer.
  std::string hub_repository;
  std::string publisher_url;
};

struct PackInfo {
  std::string name;
  std::string description;
  bool is_default = false;
  std::filesystem::path file;  ///< Empty for one that is built in.
  float pair_threshold = 0;
  ModelFileInfo detector;
  ModelFileInfo embedder;
};

MachineInfo describe_machine();
/// The pack that `options` choose, and where its files are.
PackInfo describe_pack(const ModelOptions& options = {});
/// The built-in ones, and after them that one if it is a pack file.
std::vector<PackInfo> list_packs(const ModelOptions& options = {});

/// Keeps OpenCV, which checks and may stand in for our executor, from starting threads. It holds for the whole
/// process, so it is for programs to call.
void keep_to_one_core();

}  // namespace l1face
