// Writes findings as tables, subtitles, a page, edits, tags and copies. Archive::write() is the short way; this opens
// the files before the scan, so that a bad path shows at once.
//
//   l1face::Reports reports({.csv = "who.csv", .page = "who.html"});
//   archive.add({"Videos"});
//   reports.write(archive.findings());
//
// Threads: one thread at a time uses a Reports.
#pragma once

#include <l1face/archive_options.h>
#include <l1face/findings.h>

#include <memory>

namespace l1face {

/// A copy of a video with boxes and names on it.
struct VideoCopy {
  std::filesystem::path source{};
  std::filesystem::path target{};  ///< Ends in .mp4, .mov or .mkv.
  /// Those of its scan. With `for_hiding`, every face that has no name is hidden.
  ScanSettings settings{};
  int threads = 0;     ///< For the encoder. 0: one a core.
  WarningSink warn{};  ///< Hears of sound that the container cannot hold.
};

/// Copies of videos and photos for sharing: every face without a name is hidden, and nothing is drawn.
struct BlurredCopies {
  /// For one file, its copy: .mp4, .mov, .mkv, .jpg or .png. Any other name is a folder for the copies of all.
  std::filesystem::path target{};
  ScanSettings settings{};  ///< Their scans must have had these, with `for_hiding`.

  bool is_one_file() const;
};

/// Those that are empty are not written. AtomicFile::kStandardOutput prints.
struct ReportFiles {
  std::filesystem::path csv{};
  std::filesystem::path json_lines{};
  std::filesystem::path subtitles{};  ///< WebVTT, for findings of one video.
  std::filesystem::path page{};       ///< HTML that needs no network.
  std::optional<VideoCopy> video{};   ///< For findings of its source alone.
  std::filesystem::path index{};      ///< What the page's commands give as --index.
  std::filesystem::path reel{};       ///< The videos' appearances as one video with their sound: .mp4, .mov or .mkv.
  std::filesystem::path edl{};        ///< The same as CMX 3600 events. Other frame rates go on in NAME-2.edl and so on.
  bool xmp = false;                   ///< Puts the names in each photo's sidecar. It needs a build with XMP.
  std::optional<BlurredCopies> blurred{};
  // For those four.
  int threads = 0;  ///< For an encoder. 0: one a core.
  WarningSink warn{};
  ErrorSink passed_over{};            ///< Hears of a file that has changed or gives no result. Without it, that throws.
  std::filesystem::path originals{};  ///< A folder that gets the files with appearances. Nothing in it is replaced.
};

class Reports {
 public:
  /// Throws if a file cannot be written, or would replace one of `keep` or anything but an earlier output.
  explicit Reports(const ReportFiles& files, std::vector<std::filesystem::path> keep = {});
  Reports(Reports&&) noexcept;
  Reports& operator=(Reports&&) noexcept;
  ~Reports();

  /// Call it once. Without it, or if it throws, no file appears half written.
  void write(const Findings& findings, const ProgressSink& progress = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace l1face
