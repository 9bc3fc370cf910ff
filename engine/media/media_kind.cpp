#include "engine/media/media_kind.h"

#include <algorithm>
#include <fstream>
#include <set>
#include <span>

#include "engine/core/addresses.h"
#include "engine/core/files.h"
#include "engine/core/system.h"
#include "engine/media/video/demuxer.h"

namespace l1face {
namespace fs = std::filesystem;
using namespace std::string_view_literals;

namespace {

bool has_at(std::string_view bytes, size_t at, std::initializer_list<std::string_view> choices) {
  return at <= bytes.size() &&
         std::ranges::any_of(choices, [&](std::string_view choice) { return bytes.substr(at).starts_with(choice); });
}

bool starts_like_photo(const fs::path& file) { return photo_format_of(file) != PhotoFormat::none; }

constexpr std::array kPhotoExtensions{".jpg",  ".jpeg", ".png",  ".webp", ".tif",
                                      ".tiff", ".bmp",  ".heic", ".heif", ".avif"};
// Not .ts or .mod, which are as often source code: those count by their content.
constexpr std::array kVideoExtensions{".mp4", ".m4v",  ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".vob",
                                      ".mts", ".m2ts", ".wmv", ".flv", ".3gp",  ".mxf", ".dv",  ".ogv"};
// These pose as TIFF or MP4, and would yield a thumbnail or an error.
constexpr std::array kRawExtensions{".arw", ".cr2", ".cr3", ".dng", ".nef", ".nrw",
                                    ".orf", ".pef", ".raf", ".rw2", ".srw"};

bool named_like(const fs::path& file, std::span<const char* const> extensions) {
  return std::ranges::find(extensions, lower_case(file.extension().native())) != extensions.end();
}

bool counts_as_photo(const fs::path& file) { return named_like(file, kPhotoExtensions) || starts_like_photo(file); }

bool counts_as_media(const fs::path& file) {
  if (!named_like(file, kVideoExtensions)) {
    return counts_as_photo(file) || Demuxer::content_of(file) == Demuxer::Content::video;
  }
  return Demuxer::content_of(file) != Demuxer::Content::sound;
}

/// Names that their systems hide: dot files, Windows' own folders, and the thumbnails of a Synology server.
bool is_hidden(std::string_view name) {
  return name.starts_with('.') || name == "$RECYCLE.BIN" || name == "System Volume Information" || name == "@eaDir";
}

/// The files and broken links in `root` and below, sorted. `unreadable` hears of sub-folders; the root's failure
/// throws.
std::vector<fs::path> files_below(const fs::path& root, const ErrorSink& unreadable) {
  std::vector<fs::path> files;
  std::set<decltype(FileStatus::id)> walked;
  // Links sort last, so that a folder is known by its own name if it has one here.
  std::set<std::pair<bool, fs::path>> waiting;
  const auto list = [&](const fs::path& folder) {
    if (const auto status = status_of(folder); status && !walked.insert(status->id).second) return;
    std::error_code failure;
    for (fs::directory_iterator entry(folder, failure); !failure && entry != end(entry); entry.increment(failure)) {
      if (is_hidden(entry->path().filename().native())) continue;
      std::error_code unknown_type;
      if (entry->is_directory(unknown_type)) {
        waiting.emplace(entry->is_symlink(unknown_type), entry->path());
      } else if (entry->is_regular_file(unknown_type) || unknown_type) {
        files.push_back(entry->path());
      }
    }
    if (failure) throw Error(Errc::io, folder, "cannot read the folder: " + failure.message());
  };
  list(root);
  while (!waiting.empty()) {
    try {
      list(waiting.extract(waiting.begin()).value().second);
    } catch (const Error& error) {
      unreadable(error);
    }
  }
  std::ranges::sort(files);
  return files;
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

PhotoFormat photo_format_of(const fs::path& file) {
  std::array<char, 64> start{};
  std::ifstream stream(file, std::ios::binary);
  stream.read(start.data(), start.size());
  return photo_format({start.data(), static_cast<size_t>(stream.gcount())});
}

MediaKind media_kind(const fs::path& file) {
  require_file(file);
  if (starts_like_photo(file)) return MediaKind::photo;
  return Demuxer::recognises(file) ? MediaKind::video : MediaKind::other;
}

std::vector<fs::path> find_photos(const fs::path& folder) {
  std::vector<fs::path> files = files_below(folder, [](const Error& error) { throw error; });
  std::erase_if(files, [](const fs::path& file) { return named_like(file, kRawExtensions) || !counts_as_photo(file); });
  return files;
}

std::vector<fs::path> find_media(const fs::path& folder, const ErrorSink& passed_over,
                                 const std::function<bool(const fs::path&)>& is_known) {
  std::vector<fs::path> files = files_below(folder, passed_over);
  const size_t raw = std::erase_if(files, [](const fs::path& file) { return named_like(file, kRawExtensions); });
  if (raw > 0)
    passed_over({Errc::unsupported, folder, "cameras' raw files cannot be read; passed over " + std::to_string(raw)});
  std::erase_if(files, [&](const fs::path& file) { return !(is_known && is_known(file)) && !counts_as_media(file); });
  return files;
}

}  // namespace l1face
