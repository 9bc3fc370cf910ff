#include "engine/media/folders.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "engine/core/system.h"
#include "engine/media/media_kind.h"
#include "engine/media/video/demuxer.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

constexpr std::array kPhotoExtensions{".jpg",  ".jpeg", ".png",  ".webp", ".tif", ".tiff", ".bmp",
                                      ".heic", ".heif", ".avif", ".jxl",  ".jp2", ".gif",  ".psd"};
// Not .ts or .mod, which are as often source code: those count by their content.
constexpr std::array kVideoExtensions{".mp4", ".m4v", ".mov",  ".mkv",  ".webm", ".avi",  ".mpg",  ".mpeg",
                                      ".vob", ".mts", ".m2ts", ".wmv",  ".flv",  ".3gp",  ".mxf",  ".dv",
                                      ".ogv", ".264", ".265",  ".h264", ".h265", ".hevc", ".mjpg", ".mjpeg"};

bool counts_as_media(const fs::path& file) {
  if (!named_like(file, kVideoExtensions))
    return counts_as_photo(file) || Demuxer::content_of(file) == Demuxer::Content::video;
  return Demuxer::content_of(file) != Demuxer::Content::sound;
}

/// What Windows, Synology, QNAP, NetApp, Netatalk, Lightroom and Apple Photos keep beside the user's own files.
bool holds_only_copies(const fs::path& folder) {
  static const std::set<std::string> kNames{"$RECYCLE.BIN", "RECYCLER",           "System Volume Information",
                                            "#recycle",     "#snapshot",          "@eaDir",
                                            "@Recycle",     "@Recently-Snapshot", "@Transcode",
                                            "@__thumb",     "~snapshot",          "Network Trash Folder"};
  const fs::path name = folder.filename(), library = folder.parent_path().extension();
  if (library == ".photoslibrary" || library == ".photolibrary") return name != "originals" && name != "Masters";
  return kNames.contains(name) || name.extension() == ".lrdata";
}

class Walker {
 public:
  Walker(const fs::path& root, const Walk& walk) : root_(root), walk_(walk) {}

  /// The files and broken links, sorted.
  std::vector<fs::path> run() {
    list(root_);
    while (!waiting_.empty()) {
      try {
        list(waiting_.extract(waiting_.begin()).value().second);
      } catch (const Error& error) {
        if (!walk_.passed_over) throw;
        walk_.passed_over(error);
      }
    }
    if (folders_of_copies_ > 0 && walk_.note) {
      walk_.note(fmt::format("{}: passed over {} {} of deleted files, snapshots or previews", root_.native(),
                             folders_of_copies_, folders_of_copies_ == 1 ? "folder" : "folders"));
    }
    std::ranges::sort(files_);
    return std::move(files_);
  }

 private:
  void list(const fs::path& folder) {
    if (const auto status = status_of(folder); status && !walked_.insert(status->id).second) return;
    std::error_code failure;
    for (fs::directory_iterator entry(folder, failure); !failure && entry != end(entry); entry.increment(failure)) {
      const fs::path& path = entry->path();
      if (path.filename().native().starts_with('.') || is_excluded(path, root_, walk_.exclude)) continue;
      if (std::error_code unknown_type; !entry->is_directory(unknown_type)) {
        if (entry->is_regular_file(unknown_type) || unknown_type) files_.push_back(path);
      } else if (holds_only_copies(path)) {
        ++folders_of_copies_;
      } else {
        waiting_.emplace(entry->is_symlink(unknown_type), path);
      }
    }
    if (failure) throw Error(Errc::io, folder, "cannot read the folder: " + failure.message());
  }

  const fs::path& root_;
  const Walk& walk_;
  std::vector<fs::path> files_;
  std::set<decltype(FileStatus::id)> walked_;
  /// Links sort last, so that a folder is known by its own name if it has one here.
  std::set<std::pair<bool, fs::path>> waiting_;
  size_t folders_of_copies_ = 0;
};

}  // namespace

bool is_excluded(const fs::path& path, const fs::path& folder, std::span<const std::string> patterns) {
  return std::ranges::any_of(patterns, [&](std::string pattern) {
    if (pattern.ends_with('/')) pattern.pop_back();
    const auto matches = [&](const fs::path& text) { return fnmatch(pattern.c_str(), text.c_str(), 0) == 0; };
    return matches(path.filename()) || matches(path.lexically_relative(folder)) || matches(path);
  });
}

bool counts_as_photo(const fs::path& file) {
  return named_like(file, kPhotoExtensions) || photo_format_of(file) != PhotoFormat::none;
}

std::vector<fs::path> find_photos(const fs::path& folder) {
  std::vector<fs::path> files = Walker(folder, {}).run();
  std::erase_if(files, [](const fs::path& file) { return is_raw(file) || !counts_as_photo(file); });
  return files;
}

std::vector<fs::path> find_media(const fs::path& folder, const Walk& walk) {
  std::vector<fs::path> files = Walker(folder, walk).run();
  if (const size_t raw = std::erase_if(files, is_raw); raw > 0 && walk.passed_over)
    walk.passed_over(
        {Errc::unsupported, folder, fmt::format("cameras' raw files cannot be read; passed over {}", raw)});
  std::erase_if(files, [&](const fs::path& file) {
    if (walk.is_known && walk.is_known(file)) return false;
    if (!counts_as_media(file)) return true;
    note_further_streams(file, walk.note);
    return false;
  });
  return files;
}

void note_further_streams(const fs::path& file, const WarningSink& note) try {
  if (std::error_code ignored; !note || !fs::is_regular_file(file, ignored) || counts_as_photo(file)) return;
  if (const size_t streams = Demuxer::header_of(file).video_stream_count(); streams > 1) {
    note(
        fmt::format("{}: has {} video streams, and only the main one is read; `ffmpeg -i FILE -map 0:v:1 -c copy "
                    "OUT.mkv` takes out the second",
                    file.native(), streams));
  }
} catch (const Error&) {  // NOLINT(bugprone-empty-catch): reading it will say what is wrong.
}

}  // namespace l1face
