#include "engine/media/video/encoding.h"

#include <algorithm>

namespace l1face {

const AVCodec* best_video_encoder() {
  for (const char* name : {"libx264", "libopenh264"}) {
    if (const AVCodec* codec = avcodec_find_encoder_by_name(name)) return codec;
  }
  return avcodec_find_encoder(AV_CODEC_ID_MPEG4);
}

av::Owned<AVCodecContext> video_encoder_for(const VideoFrame& first, const EncoderEffort& effort) {
  av::Owned<AVCodecContext> encoder = av::own(avcodec_alloc_context3(best_video_encoder()));
  const ImageView& image = first.image;
  constexpr std::array kMatrices{AVCOL_SPC_SMPTE170M, AVCOL_SPC_BT709, AVCOL_SPC_BT2020_NCL};
  encoder->width = image.width & ~1;
  encoder->height = image.height & ~1;
  encoder->pix_fmt = AV_PIX_FMT_YUV420P;
  encoder->sample_aspect_ratio = {1, 1};
  encoder->colorspace = kMatrices.at(static_cast<size_t>(image.colour.matrix));
  if (encoder->colorspace == AVCOL_SPC_BT709) {
    encoder->color_primaries = AVCOL_PRI_BT709;
    encoder->color_trc = AVCOL_TRC_BT709;
  }
  encoder->color_range = image.colour.full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  encoder->time_base = kTick;
  encoder->framerate = av_d2q(1 / std::clamp(first.duration, 1.0 / 240, 1.0), kTick.den);
  encoder->max_b_frames = 0;  // So packets leave in the order of their frames.
  encoder->thread_count = effort.threads;
  encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  av_opt_set(encoder.get(), "preset", effort.preset, AV_OPT_SEARCH_CHILDREN);
  if (av_opt_set(encoder.get(), "crf", effort.crf, AV_OPT_SEARCH_CHILDREN) < 0) {
    constexpr double kBitsPerPixel = 0.25;
    encoder->bit_rate = std::llround(kBitsPerPixel * image.width * image.height * av_q2d(encoder->framerate));
  }
  return encoder;
}

av::Owned<AVFrame> picture_for(const AVCodecContext& encoder) {
  av::Owned<AVFrame> picture = av::own(av_frame_alloc());
  picture->format = encoder.pix_fmt;
  picture->width = encoder.width;
  picture->height = encoder.height;
  if (av_frame_get_buffer(picture.get(), 0) < 0) throw std::bad_alloc();
  return picture;
}

AVStream& add_stream(AVFormatContext& container) {
  AVStream* stream = avformat_new_stream(&container, nullptr);
  if (stream == nullptr) throw std::bad_alloc();
  return *stream;
}

int encode(AVCodecContext& encoder, const AVFrame* frame, const std::function<void(av::Owned<AVPacket>)>& take) {
  int result = avcodec_send_frame(&encoder, frame);
  while (result >= 0) {
    av::Owned<AVPacket> packet = av::own(av_packet_alloc());
    result = avcodec_receive_packet(&encoder, packet.get());
    if (result >= 0) take(std::move(packet));
  }
  return result == AVERROR(EAGAIN) || result == AVERROR_EOF ? 0 : result;
}

}  // namespace l1face
