// Tells photos from videos by their content, since names and extensions often lie.
#pragma once

#include <l1face/error.h>

#include <filesystem>
#include <string_view>
#include <vector>

namespace l1face {

enum class MediaKind { photo, video, other };
enum class PhotoFormat { none, jpeg, png, webp, tiff, bmp, pnm, heif };

/// Reads only the start of `file`, so a "video" may yet prove to be damaged or to hold only sound.
/// Throws if the file is missing, a folder, unreadable or empty.
MediaKind media_kind(const std::filesystem::path& file);
/// The format of the photo whose file starts with these bytes. 64 of them are enough.
PhotoFormat photo_format(std::string_view start);
PhotoFormat photo_format_of(const std::filesystem::path& file);

/// The photos in `folder` and below, sorted by the bytes of each name in their paths. A file counts if its content or
/// its extension is a photo's, so that a damaged one gets reported. Hidden names and cameras' raw files are passed
/// over, and a folder is walked once, however many links lead to it. Throws if a folder cannot be read.
std::vector<std::filesystem::path> find_photos(const std::filesystem::path& folder);
/// The same for photos and videos. Files that hold only sound are passed over. `passed_over` hears of each
/// folder below that cannot be read, and once of all raw files. A file that `is_known` counts unopened.
std::vector<std::filesystem::path> find_media(const std::filesystem::path& folder, const ErrorSink& passed_over,
                                              const std::function<bool(const std::filesystem::path&)>& is_known = {});

}  // namespace l1face
