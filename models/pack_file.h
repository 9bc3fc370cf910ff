// The built-in packs, and packs read from JSON files.
#pragma once

#include <string_view>
#include <vector>

#include "models/pack.h"

namespace l1face {

inline constexpr std::string_view kDefaultPack = "sface";

/// The packs that can be asked for by name, the default first.
std::vector<Pack> builtin_packs();

/// Returns the built-in pack of that name, or else reads that JSON file. The model files are not looked for.
Pack load_pack(std::string_view name_or_file);

}  // namespace l1face
