#include "engine/io/media_kind.h"

#include <algorithm>
#include <fstream>

#include "engine/core/files.h"
#include "engine/io/demuxer.h"

namespace l1face {
namespace fs = std::filesystem;
using namespace std::string_view_literals;

namespace {

bool has_at(std::string_view bytes, size_t at, std::initializer_list<std::string_view> choices) {
  return at <= bytes.size() &&
         std::ranges::any_of(choices, [&](std::string_view choice) { return bytes.substr(at).starts_with(choice); });
}

bool starts_like_photo(const fs::path& file) {
  std::array<char, 64> start{};
  std::ifstream stream(file, std::ios::binary);
  stream.read(start.data(), start.size());
  return photo_format({start.data(), static_cast<size_t>(stream.gcount())}) != PhotoFormat::none;
}

bool named_like_photo(const fs::path& file) {
  constexpr std::array kExtensions{".jpg",  ".jpeg", ".png",  ".webp", ".tif",
                                   ".tiff", ".bmp",  ".heic", ".heif", ".avif"};
  std::string extension = file.extension();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return std::ranges::find(kExtensions, extension) != kExtensions.end();
}

/// `above` holds the folders on the way here.
void collect_photos(const fs::path& folder, std::vector<fs::path>& above, std::vector<fs::path>& photos) {
  std::error_code failure;
  if (std::ranges::any_of(above, [&](const fs::path& other) { return fs::equivalent(other, folder, failure); })) return;
  std::vector<fs::path> entries{fs::directory_iterator(folder, failure), fs::directory_iterator()};
  if (failure) throw file_error(Errc::io, folder, "cannot read the folder: " + failure.message());
  std::ranges::sort(entries);
  above.push_back(folder);
  for (const fs::path& entry : entries) {
    if (entry.filename().native().starts_with('.')) continue;
    if (fs::is_directory(entry, failure)) {
      collect_photos(entry, above, photos);
    } else if (named_like_photo(entry) || (fs::is_regular_file(entry, failure) && starts_like_photo(entry))) {
      photos.push_back(entry);
    }
  }
  above.pop_back();
}

}  // namespace

PhotoFormat photo_format(std::string_view start) {
  if (start.starts_with("\xFF\xD8\xFF")) return PhotoFormat::jpeg;
  if (start.starts_with("\x89PNG\r\n\x1A\n")) return PhotoFormat::png;
  if (start.starts_with("RIFF") && has_at(start, 8, {"WEBP"})) return PhotoFormat::webp;
  if (has_at(start, 0, {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv})) return PhotoFormat::tiff;
  if (start.starts_with("BM") && has_at(start, 15, {"\0\0\0"sv})) return PhotoFormat::bmp;
  if (has_at(start, 0, {"P5\n", "P6\n", "P5 ", "P6 "})) return PhotoFormat::pnm;
  if (has_at(start, 4, {"ftypheic", "ftypheix", "ftypmif1", "ftypavif"})) return PhotoFormat::heif;
  return PhotoFormat::none;
}

MediaKind media_kind(const fs::path& file) {
  require_file(file);
  if (starts_like_photo(file)) return MediaKind::photo;
  return Demuxer::recognises(file) ? MediaKind::video : MediaKind::other;
}

std::vector<fs::path> find_photos(const fs::path& folder) {
  std::vector<fs::path> above;
  std::vector<fs::path> photos;
  collect_photos(folder, above, photos);
  return photos;
}

}  // namespace l1face
