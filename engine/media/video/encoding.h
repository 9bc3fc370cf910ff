// What a video's copy and its clips share. Only engine/media includes this.
#pragma once

#include <cmath>

#include "engine/media/ffmpeg.h"
#include "engine/media/video/video_reader.h"

namespace l1face {

/// Every common frame rate is a whole number of these, and MPEG-4 allows none much finer.
inline constexpr AVRational kTick{1, 60000};

inline int64_t ticks(double seconds) { return std::llround(seconds * kTick.den); }

/// H.264 if FFmpeg can encode that, and else MPEG-4.
const AVCodec* best_video_encoder();

struct EncoderEffort {
  const char* preset;  ///< These two are x264's.
  const char* crf;
  int threads = 1;
};

/// An encoder, yet to be opened, for I420 frames like `first` that are timed in kTick. It reorders none.
av::Owned<AVCodecContext> video_encoder_for(const VideoFrame& first, const EncoderEffort& effort);
av::Owned<AVFrame> picture_for(const AVCodecContext& encoder);
AVStream& add_stream(AVFormatContext& container);

/// Hands each packet that `frame` releases to `take`. Null drains the encoder. Returns FFmpeg's error, or 0.
int encode(AVCodecContext& encoder, const AVFrame* frame, const std::function<void(av::Owned<AVPacket>)>& take);

}  // namespace l1face
