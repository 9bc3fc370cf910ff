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

/// What stored data knows an embedder by: the hash of its file. SFace's two files are one embedder, and both go by
/// that of the float one.
std::string embedder_hash_of(std::string_view sha256);

/// Whether our own tests hold the executor to another runtime on this very file.
bool is_tested(std::string_view sha256);

/// The calibration that ships for the embedder whose file has this hash, if there is one.
std::optional<Calibration> builtin_calibration(std::string_view sha256);

/// The pack's own, or else the one that ships for its embedder. Null if there is none.
std::shared_ptr<const Whitening> whitening_of(const Pack& pack);

/// The precision that we measured to keep the accuracy of the model whose file has this hash, if we have.
std::optional<Precision> builtin_precision(std::string_view sha256);

/// A calibration's own file is a pack file with no other key.
Calibration load_calibration(const std::filesystem::path& file);
/// The same from such a file's text, which errors call `name`, and the other way round.
Calibration parse_calibration(std::string_view text, const std::filesystem::path& name);
std::string calibration_text(const Calibration& calibration);
/// Creates the file's folders if need be.
void save_calibration(const std::filesystem::path& file, const Calibration& calibration);

}  // namespace l1face
