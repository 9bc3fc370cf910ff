// Any photo or video, in the forms that a browser can show.
//
//   const std::string jpeg = l1face::preview_picture("holiday.heic", 1280);
//
// Threads: any thread may call these.
#pragma once

#include <l1face/image.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>

namespace l1face {

struct MediaInfo {
  int width = 0;  ///< Of the upright picture, to which a scan's boxes refer.
  int height = 0;
  std::string type{};       ///< Its media type, with a video's codecs. Empty if no browser shows it as it is.
  std::string clip_type{};  ///< The same for its preview_clip(). Empty for a photo.
};

MediaInfo describe_media(const std::filesystem::path& file);
/// The day on which the file says that it was taken, by the clock of that place if it tells. It decodes no pixels, and
/// gives nothing for a file that cannot be read.
std::optional<std::chrono::sys_days> day_taken(const std::filesystem::path& file);

/// A JPEG whose longer side is at most `side`.
std::string preview_picture(const ImageView& picture, int side);
/// The same of the upright photo, or of the frame that a video shows at `time`.
std::string preview_picture(const std::filesystem::path& file, int side, double time = 0);
/// The seconds from `from` to `to` as fragmented MP4, at 720p at most, with the file's own times. The clips of one file
/// join without a gap in Media Source Extensions. Both throw Errc::not_found for a time after the video's end.
std::string preview_clip(const std::filesystem::path& file, double from, double to);

}  // namespace l1face
