// Clips are made one by one, in any order, and yet must join. So each covers exactly its own time. A frame that shows
// across a seam is in both clips, for its share of each. Sound is cut on one grid of AAC frames for the whole file, and
// encoded with a margin that is then dropped, so the frames on both sides of a seam overlap as if from one encoder.
#include "engine/media/video/clip.h"

#include <l1face/timecode.h>

#include <algorithm>
#include <ranges>

#include "engine/media/scaler.h"
#include "engine/media/video/encoding.h"
#include "engine/media/video/sound.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

constexpr double kClipLongSide = 1280;
constexpr double kClipShortSide = 720;
constexpr double kMostClipFps = 60;
/// A clip is held in memory, and is meant for a few seconds.
constexpr double kMostClipSeconds = 600;
constexpr double kLatestSeconds = 1e9;
/// The next preset would halve the bytes, and take twice the time while the user waits.
constexpr EncoderEffort kClipEffort{"ultrafast", "24"};
/// Enough for the encoder to choose the same windows as the neighbouring clip's did.
constexpr int64_t kSoundMargin = 4 * kAacFrame;

struct EncodedStream {
  av::Owned<AVCodecParameters> parameters = av::own(avcodec_parameters_alloc());
  AVRational time_base;
  std::vector<av::Owned<AVPacket>> packets;

  explicit EncodedStream(const AVCodecContext& encoder) : time_base(encoder.time_base) {
    if (avcodec_parameters_from_context(parameters.get(), &encoder) < 0) throw std::bad_alloc();
  }
  auto sink() {
    return [this](av::Owned<AVPacket> packet) { packets.push_back(std::move(packet)); };
  }
  int64_t end() const { return packets.back()->pts + packets.back()->duration; }
};

void check_clip(int result) {
  if (result < 0) throw Error(Errc::unsupported, "cannot make a clip: " + av::describe(result));
}

Resizer resizer_for_clip(const ImageView& picture) {
  const auto [shorter, longer] = std::minmax(picture.width, picture.height);
  const double scale = std::min({1.0, kClipLongSide / longer, kClipShortSide / shorter});
  const auto even = [&](int length) { return 2 * std::max(1, static_cast<int>(std::lround(length * scale)) / 2); };
  return {PixelFormat::i420, even(picture.width), even(picture.height)};
}

EncodedStream encode_pictures(const fs::path& file, double from, double to) {
  ReadOptions part = shown_between(file, from, to);
  part.fps = kMostClipFps;
  VideoReader video(file, part);
  VideoFrame frame = frame_at(video, file, from);
  Resizer resizer = resizer_for_clip(frame.image);
  frame.image = resizer.resize(frame.image);
  const av::Owned<AVCodecContext> encoder = video_encoder_for(frame, kClipEffort);
  if (encoder->codec_id != AV_CODEC_ID_H264) throw Error(Errc::unsupported, "this FFmpeg cannot encode H.264");
  check_clip(avcodec_open2(encoder.get(), nullptr, nullptr));
  EncodedStream stream(*encoder);

  const av::Owned<AVFrame> picture = picture_for(*encoder);
  picture->pts = ticks(from);
  double end = to;
  while (true) {
    check_clip(av_frame_make_writable(picture.get()));
    copy_into(frame.image, *picture);
    check_clip(encode(*encoder, picture.get(), stream.sink()));
    const std::optional<VideoFrame> next = video.next();
    if (!next) end = std::min(to, frame.time + frame.duration);
    if (!next || is_from(next->time, to)) break;
    frame = *next;
    frame.image = resizer.resize(frame.image);
    picture->pts = std::max(ticks(frame.time), picture->pts + 1);
  }
  check_clip(encode(*encoder, nullptr, stream.sink()));
  int64_t later = std::max(ticks(end), picture->pts + 1);
  for (const av::Owned<AVPacket>& packet : std::views::reverse(stream.packets)) {
    packet->duration = later - packet->pts;
    later = packet->dts = packet->pts;
  }
  return stream;
}

EncodedStream encode_sound(const fs::path& file, int64_t from_tick, int64_t to_tick) {
  const auto on_grid = [](int64_t tick) { return av_rescale_q(tick, kTick, {kAacFrame, kSampleRate}) * kAacFrame; };
  const int64_t begin = on_grid(from_tick), end = std::max(on_grid(to_tick), begin + kAacFrame);
  const int64_t first = begin - kSoundMargin, count = end + kSoundMargin - first;
  SoundEncoder encoder(first);
  EncodedStream stream(encoder.context());
  check_clip(encoder.add(SoundReader(file, first).read(count), stream.sink()));
  check_clip(encoder.finish(stream.sink()));
  std::erase_if(stream.packets, [&](const auto& packet) { return packet->pts < begin || packet->pts >= end; });
  return stream;
}

/// What a muxer writes to, in place of a file.
class MemoryOutput {
 public:
  MemoryOutput() { check_clip(avio_open_dyn_buf(&output_)); }
  ~MemoryOutput() {
    uint8_t* bytes = nullptr;
    avio_close_dyn_buf(output_, &bytes);
    av_free(bytes);
  }
  MemoryOutput(const MemoryOutput&) = delete;
  MemoryOutput& operator=(const MemoryOutput&) = delete;

  AVIOContext* get() const { return output_; }
  std::string bytes() const {
    uint8_t* bytes = nullptr;
    const int size = avio_get_dyn_buf(output_, &bytes);
    return {bytes, bytes + size};
  }

 private:
  AVIOContext* output_ = nullptr;
};

/// A header and one fragment, whose times are the packets' own.
std::string as_fragment(const std::vector<EncodedStream>& streams) {
  const MemoryOutput output;
  AVFormatContext* allocated = nullptr;
  check_clip(avformat_alloc_output_context2(&allocated, nullptr, "mp4", nullptr));
  const av::Owned<AVFormatContext> container = av::own(allocated);
  container->pb = output.get();
  container->avoid_negative_ts = AVFMT_AVOID_NEG_TS_DISABLED;
  check_clip(av_set_options_string(
      container->priv_data,
      "movflags=empty_moov+default_base_moof+frag_custom+frag_discont+skip_trailer:use_editlist=0", "=", ":"));
  for (const EncodedStream& stream : streams) {
    AVStream& added = add_stream(*container);
    added.time_base = stream.time_base;
    check_clip(avcodec_parameters_copy(added.codecpar, stream.parameters.get()));
  }
  check_clip(avformat_write_header(container.get(), nullptr));
  for (size_t i = 0; i < streams.size(); ++i) {
    for (const av::Owned<AVPacket>& packet : streams[i].packets) {
      packet->stream_index = static_cast<int>(i);
      av_packet_rescale_ts(packet.get(), streams[i].time_base, container->streams[i]->time_base);
      check_clip(av_write_frame(container.get(), packet.get()));
    }
  }
  check_clip(av_write_trailer(container.get()));
  return output.bytes();
}

}  // namespace

ReadOptions shown_between(const fs::path& file, double from, double to) {
  if (std::isnan(from) || from < 0 || from > kLatestSeconds)
    throw Error(Errc::invalid_argument, "a time in a video must be from 0 to a billion seconds");
  return {.from = from,
          .to = to,
          .overlaps = true,
          .key = Demuxer::key_before(file, from),
          .shown_at_from = true,
          .for_viewing = true};
}

VideoFrame frame_at(VideoReader& video, const fs::path& file, double time) {
  const std::optional<VideoFrame> frame = video.next();
  if (!frame) throw Error(Errc::not_found, file, "the video ends before " + timecode(time));
  return *frame;
}

std::string make_clip(const fs::path& file, double from, double to) {
  if (!std::isgreater(to, from) || to - from > kMostClipSeconds)
    throw Error(Errc::invalid_argument, "a clip must end after it starts, and within 10 minutes");
  std::vector<EncodedStream> streams;
  streams.push_back(encode_pictures(file, from, to));
  if (!sound_tracks(Demuxer(file)).empty()) streams.push_back(encode_sound(file, ticks(from), streams[0].end()));
  return as_fragment(streams);
}

std::string clip_type(const Demuxer& demuxer) {
  // High profile at level 3.2 covers whatever either encoder makes of 720p.
  return !sound_tracks(demuxer).empty() ? R"(video/mp4; codecs="avc1.640020, mp4a.40.2")"
                                        : R"(video/mp4; codecs="avc1.640020")";
}

}  // namespace l1face
