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

struct BytesInput {
  std::string_view bytes;
  size_t position = 0;

  int read(uint8_t* into, int most) {
    if (position >= bytes.size()) return AVERROR_EOF;
    const size_t count = bytes.copy(reinterpret_cast<char*>(into), most, position);
    position += count;
    return static_cast<int>(count);
  }
  int64_t seek(int64_t offset, int whence) {
    if ((whence & AVSEEK_SIZE) != 0) return std::ssize(bytes);
    return whence == SEEK_SET && offset >= 0 ? static_cast<int64_t>(position = offset) : AVERROR(EINVAL);
  }
};

/// Null if it is none. Drawings are left out, since they may refer to other files.
const AVInputFormat* still_format(std::string_view start) {
  constexpr size_t kProbeBytes = 4096;
  av::silence();
  std::string padded(start.substr(0, kProbeBytes));
  const auto size = static_cast<int>(padded.size());
  padded.resize(size + AVPROBE_PADDING_SIZE);
  const AVProbeData probe{"", reinterpret_cast<unsigned char*>(padded.data()), size};
  int score = AVPROBE_SCORE_EXTENSION - 3;  // JPEG XL's signature is short, and so counts just less than an extension.
  const AVInputFormat* format = av_probe_input_format2(&probe, 1, &score);
  const std::string_view name = format != nullptr ? format->name : "";
  return (name.ends_with("_pipe") && name != "svg_pipe") || name == "gif" || name == "ico" ? format : nullptr;
}

StoredPhoto decode_packet(AVCodecParameters& parameters, const AVPacket& packet, const std::string& format) {
  const AVCodec* codec = avcodec_find_decoder(parameters.codec_id);
  if (codec == nullptr) throw Error(Errc::unsupported, "this FFmpeg has no decoder for " + format);
  const auto decoder = av::own(avcodec_alloc_context3(codec));
  const auto frame = av::own(av_frame_alloc());
  const auto check = [&](int status) {
    if (status == AVERROR_PATCHWELCOME) throw Error(Errc::unsupported, "FFmpeg cannot read this kind of " + format);
    if (status < 0) throw damaged_photo(format, av::describe(status));
  };
  check(avcodec_parameters_to_context(decoder.get(), &parameters));
  decoder->max_pixels = kMaxPixels;
  decoder->err_recognition = AV_EF_EXPLODE;
  check(avcodec_open2(decoder.get(), codec, nullptr));
  check(avcodec_send_packet(decoder.get(), &packet));
  avcodec_send_packet(decoder.get(), nullptr);
  check(avcodec_receive_frame(decoder.get(), frame.get()));
  require_usable_size(frame->width, frame->height);

  const av::Owned<SwsContext> scaler(sws_getContext(
      frame->width, frame->height, static_cast<AVPixelFormat>(frame->format), frame->width, frame->height,
      AV_PIX_FMT_BGR24, SWS_POINT | SWS_FULL_CHR_H_INT | SWS_ACCURATE_RND, nullptr, nullptr, nullptr));
  const auto bgr = av::own(av_frame_alloc());
  check(scaler ? sws_scale_frame(scaler.get(), bgr.get(), frame.get()) : AVERROR_PATCHWELCOME);
  StoredPhoto photo{
      Image(ImageView::packed(PixelFormat::bgr, bgr->data[0], bgr->width, bgr->height, bgr->linesize[0]))};
  photo.colour = {.primaries = frame->color_primaries, .transfer = frame->color_trc};
  if (const AVFrameSideData* profile = av_frame_get_side_data(frame.get(), AV_FRAME_DATA_ICC_PROFILE))
    photo.colour.profile.assign(profile->data, profile->data + profile->size);
  return photo;
}

av::Owned<AVPacket> packet_of(std::string_view bytes) {
  av::Owned<AVPacket> packet = av::own(av_packet_alloc());
  if (av_new_packet(packet.get(), static_cast<int>(bytes.size())) < 0) throw std::bad_alloc();
  std::memcpy(packet->data, bytes.data(), bytes.size());
  return packet;
}

}  // namespace

StoredPhoto decode_bitmap(std::string_view bytes) {
  av::silence();
  const bool is_bmp = bytes.starts_with("BM");
  if (const auto [width, height] = claimed_size(bytes, is_bmp); width > 0 && height > 0)
    require_usable_size(width, height);
  const auto parameters = av::own(avcodec_parameters_alloc());
  parameters->codec_type = AVMEDIA_TYPE_VIDEO;
  parameters->codec_id = is_bmp ? AV_CODEC_ID_BMP : AV_CODEC_ID_PPM;  // This reads every PNM.
  return decode_packet(*parameters, *packet_of(bytes), is_bmp ? "BMP" : "PNM");
}

bool is_other_still(std::string_view start) { return still_format(start) != nullptr; }

StoredPhoto decode_other_still(std::string_view bytes) {
  const AVInputFormat* const kind = still_format(bytes);
  const std::shared_ptr<AVIOContext> input = av::input_from(std::make_shared<BytesInput>(BytesInput{bytes}));
  AVFormatContext* opened = av::own(avformat_alloc_context()).release();
  opened->pb = input.get();
  const int status = avformat_open_input(&opened, "", kind, nullptr);  // Frees it if it fails.
  const av::Owned<AVFormatContext> file(opened);
  if (status < 0 || file->nb_streams == 0) throw damaged_photo(kind->name, av::describe(status));
  // A pipe would cut the picture into pieces.
  const bool is_one_packet = std::string_view(kind->name).ends_with("_pipe");
  const av::Owned<AVPacket> packet = packet_of(is_one_packet ? bytes : " ");
  if (!is_one_packet) {
    av_packet_unref(packet.get());
    if (av_read_frame(file.get(), packet.get()) < 0) throw damaged_photo(kind->name, "it holds no picture");
  }
  AVCodecParameters& parameters = *file->streams[packet->stream_index]->codecpar;
  return decode_packet(parameters, *packet, avcodec_get_name(parameters.codec_id));
}

}  // namespace l1face
