// Reads a video file's frames as a player shows them. One thread drives a reader, and it decodes on that thread.
//
//   VideoReader video(file);
//   while (const auto frame = video.next()) pipeline.push(frame->image, frame->time);
//   if (video.damage()) warn(video.damage()->what());
#pragma once

#include <l1face/error.h>
#include <l1face/image.h>

#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "engine/media/video/key_frame.h"

namespace l1face {

struct VideoFrame {
  /// Upright, with square pixels, I420 or NV12, and of the first frame's size. Valid until the reader's next call.
  ImageView image;
  int64_t index = 0;     ///< From 0 in the whole file; estimated from the time after a seek. It always increases.
  double time = 0;       ///< Seconds from the start of the file. It always increases.
  double duration = 0;   ///< Seconds for which the frame is expected to show, or until the next that is handed over.
  bool is_last = false;  ///< Of those that are handed over.
  std::vector<double> implied{};  ///< The times of the frames that come next, and were not decoded.
};

/// Which of a video's frames are wanted.
struct ReadOptions {
  double from = 0;                                      ///< Seconds. Reached by seeking, where the file allows.
  double to = std::numeric_limits<double>::infinity();  ///< Frames from this time on are not read.
  double fps = 0;                                       ///< If above 0, the most frames to hand over for each second.
  bool quick = false;                                   ///< Lets the decoder skip work, and with it some frames.
  bool overlaps = false;                                ///< The first frame from `to` on is handed over too.
  std::optional<KeyFrame> key{};                        ///< Where to start decoding, for `from`.
  bool shown_at_from = false;  ///< An earlier frame that still shows at `from` is handed over too.
  bool for_viewing = false;    ///< HDR gets natural colours, which is slow.
  /// Frames that nothing refers to are not decoded, unless the picture jumps there. Not with `fps` or `quick`.
  bool implies_frames = false;
};

/// Containers round their times, Matroska to this.
inline constexpr double kRoundingSeconds = 0.001;

/// Whether a frame at `time` counts as at or after `limit`.
inline bool is_from(double time, double limit) { return time + kRoundingSeconds / 2 >= limit; }

class VideoReader {
 public:
  /// Throws if `file` holds no video that can be decoded. Nothing but `file` is ever opened, whatever it refers to.
  explicit VideoReader(const std::filesystem::path& file, const ReadOptions& options = {});
  ~VideoReader();

  /// The length in seconds that the file claims, or 0 if it does not say.
  double duration() const;
  /// The next frame, or nothing at the end. Bad packets are skipped. Throws if the whole file yields no frame.
  std::optional<VideoFrame> next();
  /// Once next() has reached the end: if part of the file was lost, where.
  std::optional<Error> damage() const;

 private:
  class Decoder;
  std::unique_ptr<Decoder> decoder_;
};

}  // namespace l1face
