#include <cstring>
#include <sstream>

#include "engine/media/ffmpeg.h"
#include "engine/media/photo/photo_codecs.h"

namespace l1face {
namespace {

/// FFmpeg refuses a size over the limit too, but does not say why. Zeros if it cannot be told at a glance.
std::array<int64_t, 2> claimed_size(std::string_view bytes, bool is_bmp) {
  constexpr size_t kBmpHeaderSize = 14;
  std::array<int32_t, 3> fields{};  // The size of a BMP's header, the width and the height.
  if (!is_bmp) {
    std::istringstream(std::string(bytes.substr(2, 64))) >> fields[1] >> fields[2];
  } else if (bytes.size() >= kBmpHeaderSize + sizeof fields) {
    std::memcpy(fields.data(), &bytes[kBmpHeaderSize], sizeof fields);
    if (fields[0] < 40) return {};  // OS/2's have 16 bits.
  }
  return {fields[1], std::abs(int64_t{fields[2]})};
}

}  // namespace

StoredPhoto decode_bitmap(std::string_view bytes) {
  av::silence();
  const bool is_bmp = bytes.starts_with("BM");
  const AVCodec* codec = avcodec_find_decoder(is_bmp ? AV_CODEC_ID_BMP : AV_CODEC_ID_PPM);  // This reads every PNM.
  const auto decoder = av::own(avcodec_alloc_context3(codec));
  const auto packet = av::own(av_packet_alloc());
  const auto frame = av::own(av_frame_alloc());
  const auto check = [&](int status) {
    if (status < 0) throw damaged_photo(is_bmp ? "BMP" : "PNM", av::describe(status));
  };
  if (const auto [width, height] = claimed_size(bytes, is_bmp); width > 0 && height > 0)
    require_usable_size(width, height);
  decoder->max_pixels = kMaxPixels;
  decoder->err_recognition = AV_EF_EXPLODE;
  check(avcodec_open2(decoder.get(), codec, nullptr));
  check(av_new_packet(packet.get(), static_cast<int>(bytes.size())));
  std::memcpy(packet->data, bytes.data(), bytes.size());
  check(avcodec_send_packet(decoder.get(), packet.get()));
  check(avcodec_receive_frame(decoder.get(), frame.get()));
  require_usable_size(frame->width, frame->height);

  const auto scaler = av::own(sws_getContext(
      frame->width, frame->height, static_cast<AVPixelFormat>(frame->format), frame->width, frame->height,
      AV_PIX_FMT_BGR24, SWS_POINT | SWS_FULL_CHR_H_INT | SWS_ACCURATE_RND, nullptr, nullptr, nullptr));
  const auto bgr = av::own(av_frame_alloc());
  check(sws_scale_frame(scaler.get(), bgr.get(), frame.get()));
  return {Image(ImageView::packed(PixelFormat::bgr, bgr->data[0], bgr->width, bgr->height, bgr->linesize[0]))};
}

}  // namespace l1face
