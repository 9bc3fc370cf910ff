// Tells photos from videos by their content, since names and extensions often lie.
#pragma once

#include <l1face/error.h>

#include <array>
#include <filesystem>
#include <span>
#include <string_view>

namespace l1face {

/// A photo with further pages or frames is a video, though its first can be read as a photo too.
enum class MediaKind { photo, video, other };
enum class PhotoFormat { none, jpeg, png, webp, tiff, bmp, pnm, heif, other };

/// require_file(), which also refuses a database. It comes before anything opens a file that should be a photo or a
/// video, since opening a database would drop its locks.
void require_media(const std::filesystem::path& file);

/// Reads little of `file`, so a "video" may yet prove to be damaged or to hold only sound.
/// Throws if the file is missing, a folder, unreadable, empty, a database or a camera's raw file.
MediaKind media_kind(const std::filesystem::path& file);
/// The format of the photo whose file starts with these bytes. A few thousand of them are enough.
PhotoFormat photo_format(std::string_view start);
/// It may be asked of any file, a database too.
PhotoFormat photo_format_of(const std::filesystem::path& file);
/// Whether it holds one JPEG after another, as cameras record.
bool is_bare_mjpeg(const std::filesystem::path& file);

inline constexpr std::array kRawExtensions{".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dng", ".erf",
                                           ".iiq", ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf",
                                           ".rw2", ".rwl", ".sr2", ".srw", ".x3f"};
/// By its name. These pose as TIFF or MP4, and would yield a thumbnail or an error.
bool is_raw(const std::filesystem::path& file);
bool named_like(const std::filesystem::path& file, std::span<const char* const> extensions);

}  // namespace l1face
