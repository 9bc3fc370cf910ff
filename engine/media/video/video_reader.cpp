#include "engine/media/video/video_reader.h"

#include <l1face/timecode.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/core/files.h"
#include "engine/media/tone_map.h"
#include "engine/media/video/decoding.h"
#include "engine/media/video/frame_skipper.h"
#include "engine/media/video/steady_clock.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

/// Packets are read so far ahead of the frames that come out. Longer would excuse real damage before a join.
constexpr double kJoinSeconds = 1;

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
  Decoder(const fs::path& file, const ReadOptions& options)
      : file_(file),
        options_(options),
        demuxer_(options.key ? Demuxer(file, *options.key) : Demuxer(file, options.from)),
        stream_(video_stream(demuxer_, file)),
        codec_(open_decoder(*stream_.codecpar, stream_.time_base, file)),
        orientation_(orientation_of(stream_)) {
    // AVI has only times of decoding, so a decoder that reorders frames hands each over with a later one's time.
    if (std::string_view(demuxer_.format().iformat->name) == "avi")
      clock_ = SteadyClock(demuxer_, -stream_.codecpar->video_delay / frame_rate());
    if (options.quick) codec_->skip_frame = AVDISCARD_NONREF;
    if (options.implies_frames && !options.quick && options.fps <= 0) skipper_.emplace(*codec_);
  }

  double duration() const { return demuxer_.duration(); }

  /// Decoding stays one wanted frame ahead, since that frame's time ends the one that is handed over.
  std::optional<VideoFrame> next() {
    if (current_.index < 0) has_frame_ = decode_wanted();
    if (current_.index < 0) {
      throw Error(Errc::bad_format, file_, "the video is damaged or cut short (no frame can be decoded)");
    }
    if (std::optional<VideoFrame> earlier = std::exchange(earlier_, std::nullopt)) {
      earlier->duration = (has_frame_ || reached_limit_ ? current_.time : end_time()) - earlier->time;
      earlier->is_last = !has_frame_;
      if (!is_from(options_.from, earlier->time + earlier->duration)) return present(*earlier);
    }
    if (!has_frame_) return std::nullopt;
    VideoFrame shown = current_;
    std::swap(frame_, shown_frame_);
    has_frame_ = decode_wanted();
    shown.is_last = !has_frame_;
    shown.implied = std::exchange(implied_, {});
    if (options_.fps > 0 || options_.quick) {
      shown.duration = (has_frame_ || reached_limit_ ? current_.time : end_time()) - shown.time;
    }
    return present(shown);
  }

  std::optional<Error> damage() const {
    if (!reached_limit_ && demuxer_.ended_early()) {
      return Error(Errc::bad_format, file_, "the video is cut short; reading stopped at " + timecode(end_time()));
    }
    if (!first_fault_ && !first_break_) return std::nullopt;
    const double time = std::min(first_fault_.value_or(INFINITY), first_break_.value_or(INFINITY));
    return Error(Errc::bad_format, file_, "the video is damaged near " + timecode(time) + "; the rest was read");
  }

 private:
  double end_time() const { return current_.time + current_.duration; }

  /// Gives `shown` the picture of shown_frame_.
  VideoFrame present(VideoFrame shown) {
    const AVRational pixel = av_guess_sample_aspect_ratio(&demuxer_.format(), &stream_, shown_frame_.get());
    shown.image = presenter_.present(*shown_frame_, pixel, orientation_);
    if (const auto curve = hdr_curve(shown_frame_->color_trc); curve && options_.for_viewing) {
      tone_map(shown.image, *curve, toned_);
      shown.image = toned_.view();
    }
    return shown;
  }

  void note(std::optional<double>& first) const {
    // A recording that starts between key frames cannot be decoded at first, and is none the worse for it.
    if (seen_key_frame_ && !first && end_time() >= options_.from) first = end_time();
  }

  /// Decodes up to the next frame that the options ask for, or returns false at the end.
  bool decode_wanted() {
    while (!reached_limit_ && decode()) {
      pass_implied_frames();
      advance_clock();
      reached_limit_ = is_from(current_.time, options_.to);
      if (reached_limit_) return options_.overlaps;
      if (!is_from(current_.time, options_.from)) {
        if (options_.shown_at_from) {
          earlier_ = current_;
          std::swap(frame_, shown_frame_);
        }
        continue;
      }
      if (options_.fps <= 0) return true;
      const double period = std::floor((current_.time + kRoundingSeconds / 2) * options_.fps);
      if (std::exchange(last_period_, period) != period) return true;
    }
    return false;
  }

  /// Fills frame_, or returns false at the end.
  bool decode() {
    while (true) {
      const int result = avcodec_receive_frame(codec_.get(), frame_.get());
      if (result >= 0) {
        if (frame_->decode_error_flags != 0) note(first_fault_);
        return true;
      }
      if (result != AVERROR(EAGAIN) && result != AVERROR_EOF) note(first_fault_);
      if (result == AVERROR_EOF || draining_) return false;
      feed();
    }
  }

  void feed() {
    draining_ = !demuxer_.read(stream_, *packet_);
    if (!draining_ && packet_->size == 0) return;  // A repeated frame, which the decoder would take for the end.
    seen_key_frame_ |= (packet_->flags & AV_PKT_FLAG_KEY) != 0;
    // Frames without times of their own are timed by counting them, so none may be skipped.
    if (!draining_ && packet_->pts == AV_NOPTS_VALUE) codec_->skip_frame = AVDISCARD_DEFAULT;
    if (skipper_) skipper_->prepare(*packet_, !is_near_an_end(packet_->pts));
    const int result = avcodec_send_packet(codec_.get(), draining_ ? nullptr : packet_.get());
    if (result < 0) note(first_fault_);
    if ((packet_->flags & AV_PKT_FLAG_CORRUPT) != 0) note(first_break_);
  }

  /// The first and the last frame that are handed over must be decoded.
  bool is_near_an_end(int64_t stamp) const {
    const double time = clock_.time_of(demuxer_.seconds(stream_, stamp));
    return std::min(std::abs(time - options_.from), std::abs(time - options_.to)) <= FrameSkipper::kLongestGap;
  }

  /// Moves the clock over those before frame_.
  void pass_implied_frames() {
    implied_.clear();
    const int64_t before = std::exchange(last_stamp_, frame_->pts);
    if (!skipper_ || before == AV_NOPTS_VALUE) return;
    for (const int64_t stamp : skipper_->take_between(before, frame_->pts)) {
      current_.time =
          std::max(clock_.time_of(demuxer_.seconds(stream_, stamp)), std::nextafter(current_.time, INFINITY));
      ++current_.index;
      implied_.push_back(current_.time);
    }
  }

  void advance_clock() {
    const bool first = ++current_.index == 0;
    double time = end_time();
    if (frame_->best_effort_timestamp != AV_NOPTS_VALUE) {
      const double stamp = demuxer_.seconds(stream_, frame_->best_effort_timestamp);
      const double stated = clock_.time_of(stamp);
      time = first ? std::max(stated, 0.0) : clock_.time_of(stamp, current_.time, time);
      // Where another recording is joined on, the count of packets starts over along with the clock.
      if (!first && time != stated && first_break_ > time - kJoinSeconds) first_break_.reset();
      // A repeated stamp: the frames that follow keep their own times.
      if (!first && time <= current_.time) time = current_.time + kRoundingSeconds;
    }
    current_.time = time;
    current_.duration = frame_duration();
    const bool lost_count =
        (first && demuxer_.skipped_start()) || (options_.quick && codec_->skip_frame != AVDISCARD_DEFAULT);
    if (lost_count) current_.index = std::max(current_.index, estimated_index());
  }

  int64_t estimated_index() const {
    const double start = stream_.start_time == AV_NOPTS_VALUE ? 0 : demuxer_.seconds(stream_, stream_.start_time);
    return std::llround((current_.time - start) * frame_rate());
  }

  double frame_duration() const {
    // Where a clock may restart, a length is only the distance to the next stamp, which may be a jump.
    if (const int64_t ticks = ticks_shown(*frame_);
        ticks > 0 && (!demuxer_.clock_may_restart() || ticks * av_q2d(stream_.time_base) <= kMostStepAhead))
      return static_cast<double>(ticks) * av_q2d(stream_.time_base);
    return 1 / frame_rate();
  }

  double frame_rate() const {
    const AVRational rate = av_guess_frame_rate(&demuxer_.format(), &stream_, nullptr);
    return rate.num > 0 && rate.den > 0 ? av_q2d(rate) : 25;
  }

  fs::path file_;
  ReadOptions options_;
  Demuxer demuxer_;
  AVStream& stream_;
  av::Owned<AVCodecContext> codec_;
  std::optional<FrameSkipper> skipper_;
  av::Owned<AVPacket> packet_ = av::own(av_packet_alloc());
  av::Owned<AVFrame> frame_ = av::own(av_frame_alloc());
  av::Owned<AVFrame> shown_frame_ = av::own(av_frame_alloc());
  bool has_frame_ = false;  ///< Whether frame_ is waiting to be handed over.
  bool reached_limit_ = false;
  bool draining_ = false;
  bool seen_key_frame_ = false;
  std::optional<double> first_fault_;  ///< Of decoding.
  std::optional<double> first_break_;  ///< In the run of packets.

  VideoFrame current_{.index = -1};    ///< The clock at the last frame that was decoded.
  std::optional<VideoFrame> earlier_;  ///< The last before `from`, which waits in shown_frame_.
  double last_period_ = -1;            ///< Time is cut into periods of 1 / fps, and each gives its first frame.
  int64_t last_stamp_ = AV_NOPTS_VALUE;
  std::vector<double> implied_;  ///< The times of the frames that were skipped just before frame_.
  SteadyClock clock_{demuxer_};

  Orientation orientation_;
  Presenter presenter_;
  Image toned_;
};

VideoReader::VideoReader(const fs::path& file, const ReadOptions& options)
    : decoder_(std::make_unique<Decoder>(file, options)) {}
VideoReader::~VideoReader() = default;
double VideoReader::duration() const { return decoder_->duration(); }
std::optional<VideoFrame> VideoReader::next() { return decoder_->next(); }
std::optional<Error> VideoReader::damage() const { return decoder_->damage(); }

}  // namespace l1face
