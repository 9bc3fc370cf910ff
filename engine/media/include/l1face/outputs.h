// Keeps a job from writing over what it reads.
//
//   l1face::refuse_to_overwrite(output, inputs);
//   l1face::refuse_to_destroy(output);
//
// Threads: any thread may call these.
#pragma once

#include <filesystem>
#include <span>

namespace l1face {

/// Throws if `output` is one of `others`, by whatever name or link. The files need not exist.
void refuse_to_overwrite(const std::filesystem::path& output, std::span<const std::filesystem::path> others);

enum class Output { data, video };
/// Throws if `output` is a database, a photo or a video: what `--csv` for `--index`, or `--video *.mp4`, would destroy.
/// A video, or a photo's copy, may replace one that we wrote.
void refuse_to_destroy(const std::filesystem::path& output, Output kind = Output::data);

}  // namespace l1face
