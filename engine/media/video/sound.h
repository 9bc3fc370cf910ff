// Decodes and encodes a video's sound. Only engine/media includes this.
#pragma once

#include <deque>
#include <functional>

#include "engine/media/video/steady_clock.h"
#include "engine/media/video/video_writer.h"

namespace l1face {

inline constexpr int64_t kAacFrame = 1024;

/// The main track, and with a mono one those like it, since a camera may record each input as a track of its own.
/// None if FFmpeg cannot decode them.
std::vector<const AVStream*> sound_tracks(const Demuxer& demuxer);

/// Reads one track of any format as stereo. What is missing or damaged is silent.
class TrackReader {
 public:
  /// `track` counts among sound_tracks(). Starts at the sample with the number `first`, where 0 is at the file's time
  /// 0.
  TrackReader(const std::filesystem::path& file, size_t track, int64_t first);

  size_t track_count() const { return tracks_.size(); }
  /// The next `count` samples.
  StereoSamples read(int64_t count);

 private:
  struct Piece {
    int64_t first = 0;
    av::Owned<AVFrame> samples;
  };

  bool decode_packet();
  void add(AVFrame& frame, std::optional<double> time);

  int64_t position_;
  double entry_;  ///< The time from which it decodes.
  Demuxer demuxer_;
  std::vector<const AVStream*> tracks_;
  const AVStream* stream_;
  av::Owned<AVCodecContext> decoder_;
  av::Owned<SwrContext> resampler_ = av::own(swr_alloc());
  std::deque<Piece> pieces_;
  std::optional<int64_t> next_;  ///< The number of the sample that comes next from the decoder.
  SteadyClock clock_{demuxer_};
  double reached_ = 0;
};

/// Mixes a file's sound_tracks().
class SoundReader {
 public:
  /// Both are as for a TrackReader.
  SoundReader(const std::filesystem::path& file, int64_t first);
  StereoSamples read(int64_t count);

 private:
  std::deque<TrackReader> tracks_;
};

/// Turns samples into packets of AAC, which are timed in samples. Its members return FFmpeg's error, or 0.
class SoundEncoder {
 public:
  using Sink = std::function<void(av::Owned<AVPacket>)>;

  /// `first` is the number of the first sample.
  explicit SoundEncoder(int64_t first = 0);

  const AVCodecContext& context() const { return *encoder_; }
  int add(const StereoSamples& samples, const Sink& take);
  int finish(const Sink& take);

 private:
  int encode_frames(size_t least, const Sink& take);

  av::Owned<AVCodecContext> encoder_;
  StereoSamples waiting_;
  int64_t position_;
};

}  // namespace l1face
