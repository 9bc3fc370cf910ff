// Tells what a file shows, whatever its tags: a key is a hash of a photo's pixels, or of a video's packets. Indexes
// keep keys, so how they are made is part of their format. Any thread may call these.
#pragma once

#include <l1face/error.h>
#include <l1face/image.h>

#include <filesystem>
#include <string>

namespace l1face {

/// Reads the whole file, but decodes neither a JPEG nor a video.
std::string picture_key(const std::filesystem::path& file, const ProgressSink& progress = {});

/// The same for a photo of another format than JPEG, from what read_photo() has made of it.
std::string picture_key(const Image& photo);

}  // namespace l1face
