// An RTSP or HTTP stream. Only the numbers of FFmpeg's errors are used, since its log lines repeat the address.
#include <span>

#include "engine/core/environment.h"
#include "engine/media/live/feed.h"
#include "engine/media/live/tls_relay.h"
#include "engine/media/video/decoding.h"

namespace l1face {
namespace {

// Without playlists and file:, a server cannot make us read anything but its own stream.
constexpr const char* kFormats = "rtsp,mpjpeg,mjpeg,jpeg_pipe,mpegts,flv,live_flv,h264,hevc,matroska,mov";
constexpr const char* kProtocols = "http,https,httpproxy,tcp,tls,rtp,udp";
/// A redirect must not lead FFmpeg's RTSP to a TLS connection of its own, which it would not check.
constexpr const char* kRtspProtocols = "tcp,rtp,udp";

FeedError stream_error(const std::string& title, int error) {
  const auto says = [&](const std::string& cause, const char* advice) {
    return FeedError(Errc::network, title, cause, advice);
  };
  switch (error) {
    case AVERROR_HTTP_UNAUTHORIZED:
    case AVERROR_HTTP_FORBIDDEN: {
      FeedError refusal = says("access was refused",
                               "check the user and password, as in rtsp://USER:PASSWORD@HOST/PATH. The next try is "
                               "minutes away, so that the camera does not lock that user out");
      refusal.is_refusal = true;
      return refusal;
    }
    case AVERROR_HTTP_NOT_FOUND:
      return says("the server has no such stream", "look up the stream's path in the camera's manual");
    case AVERROR_INVALIDDATA:
    case AVERROR_STREAM_NOT_FOUND:
    case AVERROR(EINVAL):
      return says("this is no live video",
                  "give the address of the stream itself, not of a page, a playlist or a redirect");
    case AVERROR_EOF:
      return says("the stream has ended", kCheckTheCamera);
    case AVERROR_EXIT:
    case AVERROR(ETIMEDOUT):
      return says("the server sends nothing", kCheckTheCamera);
    default: {
      const bool may_be_tls = error == AVERROR(EIO) && title.find("s://") != std::string::npos;
      return says("the connection failed (" + av::describe(error) + ")",
                  may_be_tls ? kTrustTheCamera : kCheckTheCamera);
    }
  }
}

class StreamFeed final : public Feed {
 public:
  StreamFeed(const SourceAddress& address, KeepWaiting keep_waiting)
      : title_(address.title), keep_waiting_(std::move(keep_waiting)) {
    if (address.location.starts_with("rtsps:") && !address.trusts_any_certificate)
      relay_.emplace(address, keep_waiting_);
    int result = connect(address, false);
    // Some cameras answer a request for TCP with UDP, which FFmpeg takes for nonsense.
    if (result == AVERROR_INVALIDDATA && address.location.starts_with("rtsp:")) result = connect(address, true);
    check(result);
    // Probing takes seconds, and most streams have said all that the decoder needs.
    if (!find_video()) check(avformat_find_stream_info(format_.get(), nullptr));
    if (!find_video()) check(AVERROR_STREAM_NOT_FOUND);
  }

  FeedFormat format() const override {
    return {video_->codecpar, video_->sample_aspect_ratio, orientation_of(*video_)};
  }

  bool read(AVPacket& packet) override {
    do {
      av_packet_unref(&packet);
      check(av_read_frame(format_.get(), &packet));
      if (!keep_waiting_()) check(AVERROR_EXIT);  // An interrupted wait may still flush out an old packet.
    } while (packet.stream_index != video_->index || packet.size == 0 || is_half_a_jpeg(packet));
    packet.pts = packet.dts = AV_NOPTS_VALUE;
    return true;
  }

 private:
  int connect(const SourceAddress& address, bool over_udp) {
    AVFormatContext* format = av::own(avformat_alloc_context()).release();
    format->interrupt_callback = {[](void* self) { return static_cast<StreamFeed*>(self)->keep_waiting_() ? 0 : 1; },
                                  this};
    AVDictionary* options = nullptr;
    av_dict_set(&options, "format_whitelist", kFormats, 0);
    const bool may_use_tls = address.trusts_any_certificate || !address.location.starts_with("rtsp");
    av_dict_set(&options, "protocol_whitelist", may_use_tls ? kProtocols : kRtspProtocols, 0);
    // A packet that UDP loses smears faces until the next key frame.
    av_dict_set(&options, over_udp ? "rtsp_transport" : "rtsp_flags", over_udp ? "udp" : "prefer_tcp", 0);
    if (relay_) av_dict_set(&options, "rtsp_transport", "tcp", 0);
    av_dict_set(&options, "tls_verify", address.trusts_any_certificate ? "0" : "1", 0);
    if (const std::string file = trusted_certificates(); !file.empty())
      av_dict_set(&options, "ca_file", file.c_str(), 0);
    av_dict_set(&options, "allowed_media_types", "video", 0);
    av_dict_set(&options, "analyzeduration", "1000000", 0);
    const std::string& location = relay_ ? relay_->location() : address.location;
    const int result =
        avformat_open_input(&format, location.c_str(), nullptr, &options);  // Frees `format` if it fails.
    av_dict_free(&options);
    format_.reset(format);
    return result;
  }

  bool find_video() {
    for (AVStream* stream : std::span(format_->streams, format_->nb_streams)) {
      if (stream->codecpar->codec_type != AVMEDIA_TYPE_VIDEO || stream->codecpar->codec_id == AV_CODEC_ID_NONE)
        continue;
      video_ = stream;
      return true;
    }
    return false;
  }

  bool is_half_a_jpeg(const AVPacket& packet) const {
    return video_->codecpar->codec_id == AV_CODEC_ID_MJPEG && (packet.flags & AV_PKT_FLAG_CORRUPT) != 0;
  }

  /// Demuxers report an interrupted wait as all sorts of errors.
  void check(int result) const {
    if (result < 0) throw stream_error(title_, keep_waiting_() ? result : AVERROR_EXIT);
  }

  std::string title_;
  KeepWaiting keep_waiting_;
  std::optional<TlsRelay> relay_;
  av::Owned<AVFormatContext> format_;
  AVStream* video_ = nullptr;
};

}  // namespace

std::unique_ptr<Feed> open_stream(const SourceAddress& address, Feed::KeepWaiting keep_waiting) {
  av::silence();
  return std::make_unique<StreamFeed>(address, std::move(keep_waiting));
}

}  // namespace l1face
