// Keeps a job from writing over what it reads.
#pragma once

#include <filesystem>
#include <span>

namespace l1face {

/// Throws if `output` is one of `others`, by whatever name or link. The files need not exist.
void refuse_to_overwrite(const std::filesystem::path& output, std::span<const std::filesystem::path> others);
/// Throws if `output` is a photo or a video. That is what `--jsonl *.mp4` would destroy.
void refuse_to_overwrite_media(const std::filesystem::path& output);

}  // namespace l1face
