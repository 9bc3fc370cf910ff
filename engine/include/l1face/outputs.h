// Keeps a job from writing over what it reads, and over anything else that could not be made again.
//
//   l1face::refuse_to_overwrite(output, inputs);
//   l1face::refuse_to_destroy(output, l1face::Output::csv);
//
// Threads: any thread may call these.
#pragma once

#include <l1face/image.h>

#include <filesystem>
#include <span>

namespace l1face {

/// Throws if `output` is one of `others`, by whatever name or link. The files need not exist.
void refuse_to_overwrite(const std::filesystem::path& output, std::span<const std::filesystem::path> others);

enum class Output {
  csv,
  json_lines,
  subtitles,
  page,
  edit_list,
  chart,
  vectors,      ///< What starts with npy_header().
  sharp_copy,   ///< A photo or a video in which every face shows.
  hiding_copy,  ///< One that hides faces.
};

/// Throws if `output` holds anything but an earlier output of this kind. Text is known by its extension or by how it
/// starts. A photo or a video must be as we wrote it, and one that hides faces gives way only to another.
void refuse_to_destroy(const std::filesystem::path& output, Output kind);

/// Saves a JPEG for .jpg and .jpeg, and else a PNG, which a later run may replace. `kind` is one of the copies.
void save_screenshot(const std::filesystem::path& file, const ImageView& picture, Output kind);

}  // namespace l1face
