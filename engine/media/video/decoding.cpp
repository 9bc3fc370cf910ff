#include "engine/media/video/decoding.h"

#include <algorithm>
#include <cmath>

#include "engine/core/files.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

constexpr int64_t kMaxFramePixels = 8192 * 8192;

/// The width of `frame` once its pixels are square.
int shown_width(const AVFrame& frame, AVRational pixel) {
  constexpr double kMaxStretch = 4;
  const double stretch = pixel.num > 0 ? std::clamp(av_q2d(pixel), 1 / kMaxStretch, kMaxStretch) : 1;
  return std::max(1, static_cast<int>(std::lround(frame.width * stretch)));
}

/// The field that is shown first, as a frame of half the height, or null if `frame` is not interlaced.
/// The two fields are different moments, and together they would give a moving face two outlines.
av::Owned<AVFrame> first_field(const AVFrame& frame) {
#ifdef AV_FRAME_FLAG_INTERLACED
  const bool interlaced = (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0;
  const bool top_first = (frame.flags & AV_FRAME_FLAG_TOP_FIELD_FIRST) != 0;
#else
  const bool interlaced = frame.interlaced_frame != 0;
  const bool top_first = frame.top_field_first != 0;
#endif
  const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
  const int rows = frame.height >> (format.log2_chroma_h + 1) << format.log2_chroma_h;  // Whole rows of chroma too.
  if (!interlaced || rows == 0) return nullptr;
  av::Owned<AVFrame> field = av::own(av_frame_clone(&frame));
  field->height = rows;
  for (int plane = 0; plane < av_pix_fmt_count_planes(static_cast<AVPixelFormat>(frame.format)); ++plane) {
    if (!top_first) field->data[plane] += frame.linesize[plane];
    field->linesize[plane] *= 2;
  }
  return field;
}

}  // namespace

Orientation orientation_of(const AVStream& stream) {
#if LIBAVCODEC_VERSION_MAJOR >= 61
  const AVPacketSideData* entry = av_packet_side_data_get(
      stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
  const uint8_t* matrix = entry == nullptr ? nullptr : entry->data;
#else
  const uint8_t* matrix = av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
#endif
  return matrix == nullptr ? Orientation{} : Orientation::from_display_matrix(reinterpret_cast<const int32_t*>(matrix));
}

AVStream& video_stream(const Demuxer& demuxer, const fs::path& file) {
  if (AVStream* stream = demuxer.main_stream(AVMEDIA_TYPE_VIDEO)) return *stream;
  const bool has_sound = demuxer.main_stream(AVMEDIA_TYPE_AUDIO) != nullptr;
  throw Error(Errc::bad_format, file, has_sound ? "holds only sound, and no video" : "holds no video, or is cut short");
}

av::Owned<AVCodecContext> open_decoder(const AVCodecParameters& parameters, AVRational tick, const fs::path& file) {
  if (int64_t{parameters.width} * parameters.height > kMaxFramePixels) {
    throw Error(Errc::limit_exceeded, file,
                std::to_string(parameters.width) + "x" + std::to_string(parameters.height) +
                    " pixels is over the limit of 8192x8192 for video");
  }
  const std::string name = avcodec_get_name(parameters.codec_id);
  const AVCodec* codec = avcodec_find_decoder(parameters.codec_id);
  if (codec == nullptr) throw Error(Errc::unsupported, file, "FFmpeg has no decoder for its video (" + name + ")");
  av::Owned<AVCodecContext> decoder = av::own(avcodec_alloc_context3(codec));
  int result = avcodec_parameters_to_context(decoder.get(), &parameters);
  decoder->thread_count = 1;
  decoder->pkt_timebase = tick;
  decoder->max_pixels = kMaxFramePixels;
  if (result >= 0) result = avcodec_open2(decoder.get(), codec, nullptr);
  if (result < 0) throw Error(Errc::bad_format, file, "cannot decode its " + name + ": " + av::describe(result));
  return decoder;
}

ImageView Presenter::present(const AVFrame& frame, AVRational pixel, Orientation orientation) {
  const int width = shown_width(frame, pixel);
  if (!size_) size_.emplace(width, frame.height);
  std::optional<ImageView> view = view_of(frame);
  const av::Owned<AVFrame> field = first_field(frame);
  if (!view || field || width != frame.width || *size_ != std::pair(width, frame.height)) {
    if (!scaler_) scaler_.emplace(size_->first, size_->second);
    view = scaler_->fit(field ? *field : frame, static_cast<double>(width) / frame.height);
  }
  if (orientation.upright()) return *view;
  turn_upright(*view, orientation, upright_);
  ImageView turned = upright_.view();
  turned.colour = view->colour;
  return turned;
}

}  // namespace l1face
