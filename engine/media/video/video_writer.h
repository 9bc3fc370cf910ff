// Writes a changed copy of a video, with the source's timing and sound. One thread drives a writer.
#pragma once

#include <l1face/error.h>

#include <array>
#include <filesystem>
#include <memory>
#include <vector>

#include "engine/media/seal.h"
#include "engine/media/video/video_reader.h"

namespace l1face {

inline constexpr int kSampleRate = 48000;
/// The left channel and the right.
using StereoSamples = std::array<std::vector<float>, 2>;

struct VideoWriterOptions {
  std::filesystem::path sound_from;  ///< A file whose sound is copied, as it is if that can be. Empty: none.
  int threads = 1;                   ///< For the encoder.
  WarningSink warn;                  ///< Hears of sound that can be neither copied nor converted.
  ReadOptions part;                  ///< The copy starts at 0 with the sound of `from`, and has none from `to` on.
  bool takes_sound = false;          ///< Whether the caller writes the sound, in place of `sound_from`.
  Seal seal{};
};

class VideoWriter {
 public:
  /// The extension of `file` picks the container: .mp4, .mov or .mkv. The video is H.264 if FFmpeg can encode that,
  /// and else MPEG-4. Nothing appears under the name before commit().
  explicit VideoWriter(const std::filesystem::path& file, const VideoWriterOptions& options = {});
  ~VideoWriter();

  /// Takes I420 frames of one size, in order of time. An odd last row or column is dropped, as H.264 demands.
  void write(const VideoFrame& frame);
  /// With `takes_sound`, and after the first frame: the next samples.
  void write(const StereoSamples& samples);
  /// Requires at least one frame.
  void commit();

 private:
  class Encoder;
  std::unique_ptr<Encoder> encoder_;
};

}  // namespace l1face
