// Plays our executor against the reference runtime, once for each model file.
#pragma once

#include <optional>

#include "engine/vision/face_models.h"

namespace l1face {

/// A fixed picture with detail at every scale, as the embedder takes it.
std::vector<float> probe_picture(const EmbedderSpec& spec);

/// Whether two runtimes' outputs have a cosine of at least 0.9999 or, where only theirs rounds its tensors, 0.9.
bool outputs_agree(std::span<const float> ours, std::span<const float> theirs, bool quantised);

/// The verdict of an earlier run on this file, with this version of the executor and these kernels.
std::optional<CheckResult> recall_verdict(const std::filesystem::path& folder, const ModelFile& file);
/// Does nothing if the folder cannot be written: the check then runs again next time.
void remember_verdict(const std::filesystem::path& folder, const ModelFile& file, CheckResult verdict);

/// The same for the verdict of a PrecisionTrial.
std::optional<Precision> recall_precision(const std::filesystem::path& folder, const ModelFile& file);
void remember_precision(const std::filesystem::path& folder, const ModelFile& file, Precision precision);

}  // namespace l1face
