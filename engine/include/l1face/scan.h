// Reads photos and videos from files.
//
//   l1face::Scan scan("party.mp4", gallery);
//   while (const auto frame = scan.next()) show(frame->time, frame->faces);
//
// Threads: one thread at a time uses a Scan, and it decodes on that thread. Any thread may call the free functions.
#pragma once

#include <l1face/archive_options.h>
#include <l1face/recognizer.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace l1face {

class Scan {
 public:
  /// Takes a video or a photo, which is frame 0 at time 0. Keeps the gallery alive. `progress` is called before each
  /// frame is read. It may throw, and next() can be called again afterwards.
  Scan(const std::filesystem::path& file, const Gallery& gallery, const NamingOptions& naming = {},
       const ScanSettings& settings = {}, ProgressSink progress = {});
  Scan(Scan&&) noexcept;
  Scan& operator=(Scan&&) noexcept;
  ~Scan();

  /// The next frame, or nothing at the end. It reads up to 20 seconds ahead, to name a track from its first frame.
  std::optional<FrameResult> next();
  /// Once next() has reached the end: if part of the file could not be read, where.
  const std::optional<Error>& damage() const;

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
/// The photos and videos in `folder` and below, in order. `passed_over` hears of sub-folders that cannot be read.
std::vector<std::filesystem::path> list_media(const std::filesystem::path& folder, const ErrorSink& passed_over = {});
/// The photos alone. Throws if a folder cannot be read.
std::vector<std::filesystem::path> list_photos(const std::filesystem::path& folder);

}  // namespace l1face
