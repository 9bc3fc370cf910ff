// A video file, whose packets say when they are due.
#include <algorithm>
#include <cmath>

#include "engine/media/live/feed.h"
#include "engine/media/video/decoding.h"

namespace l1face {
namespace {

// A greater step in time is where two recordings were joined, and is played as one frame's.
constexpr double kMaxStepBack = 1;
constexpr double kMaxStepForward = 10;
constexpr double kUsualFrameSeconds = 1.0 / 25;

int64_t microseconds(double seconds) { return std::llround(seconds * AV_TIME_BASE); }

class RecordingFeed final : public Feed {
 public:
  explicit RecordingFeed(const SourceAddress& address)
      : title_(address.title), demuxer_(address.location), video_(video_stream(demuxer_, address.location)) {}

  FeedFormat format() const override { return {video_.codecpar, video_.sample_aspect_ratio, orientation_of(video_)}; }

  bool read(AVPacket& packet) override {
    while (demuxer_.read(video_, packet)) {
      if (packet.size == 0) continue;
      restamp(packet);
      return true;
    }
    if (demuxer_.ended_early()) throw FeedError(Errc::bad_format, title_, "the video is cut short");
    return false;
  }

 private:
  void restamp(AVPacket& packet) {
    const double step =
        packet.duration > 0 ? static_cast<double>(packet.duration) * av_q2d(video_.time_base) : kUsualFrameSeconds;
    const double expected = due_ ? *due_ + std::min(step, kMaxStepForward) : 0;
    double due = packet.dts == AV_NOPTS_VALUE ? expected : demuxer_.seconds(video_, packet.dts) + shift_;
    if (due < expected - kMaxStepBack || due > expected + kMaxStepForward) {
      shift_ += expected - due;
      due = expected;
    }
    due_ = due;
    packet.dts = microseconds(due);
    if (packet.pts != AV_NOPTS_VALUE) {
      packet.pts = microseconds(
          std::clamp(demuxer_.seconds(video_, packet.pts) + shift_, due - kMaxStepBack, due + kMaxStepForward));
    }
  }

  std::string title_;
  Demuxer demuxer_;
  AVStream& video_;
  std::optional<double> due_;
  double shift_ = 0;
};

}  // namespace

std::unique_ptr<Feed> open_recording(const SourceAddress& address) { return std::make_unique<RecordingFeed>(address); }

}  // namespace l1face
