#include "engine/media/media_kind.h"

#include <algorithm>
#include <fstream>

#include "engine/core/addresses.h"
#include "engine/core/files.h"
#include "engine/media/photo/pages.h"
#include "engine/media/photo/photo_codecs.h"
#include "engine/media/video/demuxer.h"
#include "engine/storage/is_database.h"

namespace l1face {
namespace fs = std::filesystem;
using namespace std::string_view_literals;

namespace {

constexpr size_t kTellingBytes = 4096;

bool has_at(std::string_view bytes, size_t at, std::initializer_list<std::string_view> choices) {
  return at <= bytes.size() &&
         std::ranges::any_of(choices, [&](std::string_view choice) { return bytes.substr(at).starts_with(choice); });
}

std::string start_of(const fs::path& file, size_t most) {
  std::error_code ignored;
  std::string start(std::min<uintmax_t>(fs::file_size(file, ignored), most), '\0');
  std::ifstream stream(file, std::ios::binary);
  start.resize(stream.read(start.data(), std::ssize(start)).gcount());
  return start;
}

bool has_more_pictures(const fs::path& file, PhotoFormat format) {
  if (format == PhotoFormat::jpeg) return is_bare_mjpeg(file);
  if (format == PhotoFormat::png || format == PhotoFormat::other) {
    const std::string start = start_of(file, kTellingBytes);
    return (start.starts_with("GIF") || start.find("acTL") < start.find("IDAT")) && Demuxer::has_second_frame(file);
  }
  return open_pages(file) != nullptr;
}

}  // namespace

bool named_like(const fs::path& file, std::span<const char* const> extensions) {
  return std::ranges::find(extensions, lower_case(file.extension().native())) != extensions.end();
}

bool is_raw(const fs::path& file) { return named_like(file, kRawExtensions); }

PhotoFormat photo_format(std::string_view start) {
  if (start.starts_with("\xFF\xD8\xFF")) return PhotoFormat::jpeg;
  if (start.starts_with("\x89PNG\r\n\x1A\n")) return PhotoFormat::png;
  if (start.starts_with("RIFF") && has_at(start, 8, {"WEBP"})) return PhotoFormat::webp;
  if (has_at(start, 0, {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv})) return PhotoFormat::tiff;
  if (start.starts_with("BM") && has_at(start, 15, {"\0\0\0"sv})) return PhotoFormat::bmp;
  if (has_at(start, 0, {"P5\n", "P6\n", "P5 ", "P6 "})) return PhotoFormat::pnm;
  if (has_at(start, 4, {"ftypheic", "ftypheix", "ftypheim", "ftypheis", "ftypmif1", "ftypavif"}))
    return PhotoFormat::heif;
  return is_other_still(start.substr(0, kTellingBytes)) ? PhotoFormat::other : PhotoFormat::none;
}

PhotoFormat photo_format_of(const fs::path& file) {
  return sqlite::is_database(file) ? PhotoFormat::none : photo_format(start_of(file, kTellingBytes));
}

// A photo may be followed by a preview, a depth map or a gain map too, but then it starts with metadata.
bool is_bare_mjpeg(const fs::path& file) {
  constexpr size_t kLargestFrame = size_t{4} << 20;
  constexpr size_t kMostPadding = 256;
  constexpr size_t kHeaderBytes = 64;
  const std::string header = start_of(file, kHeaderBytes);
  if (!header.starts_with("\xFF\xD8\xFF") ||
      std::ranges::any_of(std::array{"Exif", "MPF", "http:", "ICC_", "Photoshop", "JFXX"},
                          [&](const char* kind) { return header.find(kind) != std::string::npos; }))
    return false;
  const std::string start = start_of(file, kLargestFrame);
  const size_t end = start.find("\xFF\xD9");
  return end != std::string::npos && start.find("\xFF\xD8\xFF", end) - end < kMostPadding;
}

void require_media(const fs::path& file) {
  require_file(file);
  if (sqlite::is_database(file)) throw Error(Errc::bad_format, file, "is a database, not a video or a photo");
}

MediaKind media_kind(const fs::path& file) {
  require_media(file);
  if (is_raw(file)) throw Error(Errc::unsupported, file, kRawRefusal);
  if (const PhotoFormat format = photo_format_of(file); format != PhotoFormat::none)
    return has_more_pictures(file, format) ? MediaKind::video : MediaKind::photo;
  return Demuxer::recognises(file) ? MediaKind::video : MediaKind::other;
}

}  // namespace l1face
