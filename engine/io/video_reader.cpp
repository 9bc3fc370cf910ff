#include "engine/io/video_reader.h"

#include <algorithm>

#include "engine/core/files.h"
#include "engine/io/decoding.h"
#include "engine/io/timecode.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

int64_t ticks_shown(const AVFrame& frame) {
#if LIBAVUTIL_VERSION_MAJOR >= 58
  return frame.duration;
#else
  return frame.pkt_duration;
#endif
}

}  // namespace

class VideoReader::Decoder {
 public:
  explicit Decoder(const fs::path& file)
      : file_(file),
        demuxer_(file),
        stream_(video_stream(demuxer_, file)),
        codec_(open_decoder(*stream_.codecpar, stream_.time_base, file)),
        orientation_(orientation_of(stream_)) {}

  double duration() const { return demuxer_.duration(); }

  std::optional<VideoFrame> next() {
    if (decode()) {
      advance_clock();
      const AVRational pixel = av_guess_sample_aspect_ratio(&demuxer_.format(), &stream_, frame_.get());
      current_.image = presenter_.present(*frame_, pixel, orientation_);
      return current_;
    }
    if (current_.index >= 0) return std::nullopt;
    throw file_error(Errc::bad_format, file_, "the video is damaged or cut short (no frame can be decoded)");
  }

  std::optional<std::string> damage() const {
    const std::string name = file_.string();
    if (demuxer_.ended_early()) return name + ": the video is cut short; reading stopped at " + timecode(end_time());
    if (first_fault_) return name + ": the video is damaged near " + timecode(*first_fault_) + "; the rest was read";
    return std::nullopt;
  }

 private:
  double end_time() const { return current_.time + current_.duration; }

  void note_fault() {
    // A recording that starts between key frames cannot be decoded at first, and is none the worse for it.
    if (seen_key_frame_ && !first_fault_) first_fault_ = end_time();
  }

  /// Fills frame_, or returns false at the end.
  bool decode() {
    while (true) {
      const int result = avcodec_receive_frame(codec_.get(), frame_.get());
      if (result >= 0) {
        if (frame_->decode_error_flags != 0) note_fault();
        return true;
      }
      if (result != AVERROR(EAGAIN) && result != AVERROR_EOF) note_fault();
      if (result == AVERROR_EOF || draining_) return false;
      feed();
    }
  }

  void feed() {
    draining_ = !demuxer_.read(stream_, *packet_);
    if (!draining_ && packet_->size == 0) return;  // A repeated frame, which the decoder would take for the end.
    seen_key_frame_ |= (packet_->flags & AV_PKT_FLAG_KEY) != 0;
    const int result = avcodec_send_packet(codec_.get(), draining_ ? nullptr : packet_.get());
    if (result < 0 || (packet_->flags & AV_PKT_FLAG_CORRUPT) != 0) note_fault();
  }

  void advance_clock() {
    const bool first = ++current_.index == 0;
    double time = end_time();
    if (frame_->best_effort_timestamp != AV_NOPTS_VALUE) {
      const double stamped = demuxer_.seconds(stream_, frame_->best_effort_timestamp) + clock_shift_;
      constexpr double kRestartSeconds = 1;
      if (first || stamped > current_.time) {
        time = std::max(stamped, 0.0);
      } else if (stamped < current_.time - kRestartSeconds) {
        clock_shift_ += time - stamped;  // Recordings that were joined end to end.
      } else {
        time = current_.time + 0.001;  // A repeated stamp: the frames that follow keep their own times.
      }
    }
    current_.time = time;
    current_.duration = frame_duration();
  }

  double frame_duration() const {
    if (const int64_t ticks = ticks_shown(*frame_); ticks > 0)
      return static_cast<double>(ticks) * av_q2d(stream_.time_base);
    const AVRational rate = av_guess_frame_rate(&demuxer_.format(), &stream_, frame_.get());
    return rate.num > 0 && rate.den > 0 ? 1 / av_q2d(rate) : 1.0 / 25;
  }

  fs::path file_;
  Demuxer demuxer_;
  AVStream& stream_;
  av::Owned<AVCodecContext> codec_;
  av::Owned<AVPacket> packet_ = av::own(av_packet_alloc());
  av::Owned<AVFrame> frame_ = av::own(av_frame_alloc());
  bool draining_ = false;
  bool seen_key_frame_ = false;
  std::optional<double> first_fault_;

  VideoFrame current_{.index = -1};
  double clock_shift_ = 0;

  Orientation orientation_;
  Presenter presenter_;
};

VideoReader::VideoReader(const fs::path& file) : decoder_(std::make_unique<Decoder>(file)) {}
VideoReader::~VideoReader() = default;
double VideoReader::duration() const { return decoder_->duration(); }
std::optional<VideoFrame> VideoReader::next() { return decoder_->next(); }
std::optional<std::string> VideoReader::damage() const { return decoder_->damage(); }

}  // namespace l1face
