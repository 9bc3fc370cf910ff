// The steps from a video stream to upright pictures that files and live sources share. Only engine/media includes this.
#pragma once

#include <optional>
#include <utility>

#include "engine/media/orientation.h"
#include "engine/media/scaler.h"
#include "engine/media/video/demuxer.h"

namespace l1face {

Orientation orientation_of(const AVStream& stream);
/// The main video stream. Throws if there is none.
AVStream& video_stream(const Demuxer& demuxer, const std::filesystem::path& file);
/// A decoder that works on its caller's thread. `file` is only for errors.
av::Owned<AVCodecContext> open_decoder(const AVCodecParameters& parameters, AVRational tick,
                                       const std::filesystem::path& file);

/// Makes decoded frames upright, progressive, with square pixels, I420 or NV12, and of the first frame's size.
class Presenter {
 public:
  /// `pixel` is a pixel's width over its height, or 0. The view lasts until the next call, or until `frame` changes.
  ImageView present(const AVFrame& frame, AVRational pixel, Orientation orientation);

 private:
  std::optional<std::pair<int, int>> size_;  ///< The first frame's, with square pixels but not yet upright.
  std::optional<Scaler> scaler_;
  Image upright_;
};

}  // namespace l1face
