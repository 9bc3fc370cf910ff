#include <cstring>

#include "engine/io/ffmpeg.h"
#include "engine/io/photo_codecs.h"

namespace l1face {

StoredPhoto decode_bitmap(std::string_view bytes) {
  av::silence();
  const bool is_bmp = bytes.starts_with("BM");
  const AVCodec* codec = avcodec_find_decoder(is_bmp ? AV_CODEC_ID_BMP : AV_CODEC_ID_PPM);  // This reads every PNM.
  const auto decoder = av::own(avcodec_alloc_context3(codec));
  const auto packet = av::own(av_packet_alloc());
  const auto frame = av::own(av_frame_alloc());
  const auto check = [&](int status) {
    if (status < 0) throw damaged_photo(is_bmp ? "BMP" : "PNM", av::describe(status) + ", or over the limit on pixels");
  };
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
