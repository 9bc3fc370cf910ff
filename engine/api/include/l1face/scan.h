// Reads photos and videos from files.
//
//   l1face::Scan scan("party.mp4", gallery);
//   while (const auto frame = scan.next()) show(frame->time, frame->faces);
//
// Threads: one thread at a time uses a Scan, and it decodes on that thread. Any thread may call the free functions.
#pragma once

#include <l1face/recognizer.h>

#include <filesystem>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace l1face {

struct ScanOptions {
  RecognizerOptions recognizer{};
  double from = 0;                                      ///< Seconds.
  double to = std::numeric_limits<double>::infinity();  ///< Frames from this time on are not read.
  double fps = 0;                                       ///< If above 0, the most frames to look at for each second.
  /// Gets the share that has been read, before each frame. It may throw, and next() can be called again afterwards.
  ProgressSink progress{};
};

class Scan {
 public:
  /// Takes a video or a photo, which is frame 0 at time 0. Keeps the gallery alive.
  Scan(const std::filesystem::path& file, const Gallery& gallery, const ScanOptions& options = {});
  Scan(Scan&&) noexcept;
  Scan& operator=(Scan&&) noexcept;
  ~Scan();

  /// The next frame, or nothing at the end. It reads up to 20 seconds ahead, to name a track from its first frame.
  std::optional<FrameResult> next();
  /// Once next() has reached the end: if part of the file could not be read, one line that names it and says where.
  std::optional<std::string> damage() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Returns the photo upright, as BGR. A file that is damaged or of another kind is an Error that names it.
Image load_photo(const std::filesystem::path& file);
/// The same for the bytes of a whole file.
Image decode_photo(std::string_view bytes);
/// Writes a JPEG if the file's name says so, and otherwise a PNG.
void save_photo(const std::filesystem::path& file, const ImageView& picture);
/// By its content. Throws if it is missing, unreadable or empty.
bool is_photo(const std::filesystem::path& file);
/// The photos and videos in `folder` and below, in order. `warn` hears of sub-folders that cannot be read.
std::vector<std::filesystem::path> list_media(const std::filesystem::path& folder, const WarningSink& warn = {});
/// The photos alone. Throws if a folder cannot be read.
std::vector<std::filesystem::path> list_photos(const std::filesystem::path& folder);

}  // namespace l1face
