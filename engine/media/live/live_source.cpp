#include "engine/media/live/live_source.h"

#include <algorithm>
#include <atomic>

#include "engine/media/live/receiver.h"
#include "engine/media/video/decoding.h"

namespace l1face {
namespace {
using namespace std::chrono_literals;
using Clock = Receiver::Clock;

constexpr auto kPatience = 100ms;
/// Decoding lags if it has not caught up in this time. The frame that it has reached is then given out.
constexpr auto kCatchUpLimit = 500ms;
constexpr auto kLagNotice = 30s;
/// Packets that give no frame for so long are reported, and everyone leaves. Most cameras send key frames more often.
constexpr auto kBarrenLimit = 5s;
constexpr double kSmallestStep = 0.001;

double seconds(Clock::duration duration) { return std::chrono::duration<double>(duration).count(); }

}  // namespace

class LiveSource::Reader {
 public:
  explicit Reader(const SourceAddress& address) : kind_(address.kind), receiver_(address) {}

  Receiver& receiver() { return receiver_; }

  std::optional<SourceFrame> newest() {
    if (!started_) {
      started_ = Clock::now();
      receiver_.start();
    }
    std::optional<Receiver::Packets::Entry> entry = receiver_.take(kPatience);
    const Clock::time_point began = Clock::now();
    decoded_ = 0;
    for (; entry; entry = receiver_.take(0s)) {
      const bool is_late = Clock::now() - began > kCatchUpLimit;
      const bool is_whole = decode(*entry);
      if (is_late) lagging_until_ = Clock::now() + kLagNotice;
      if (is_late || is_whole) break;
    }
    const bool ended = receiver_.status().state == SourceState::ended;
    if (ended && decoder_) feed_decoder(nullptr);
    std::optional<SourceFrame> frame;
    if (decoded_ > 0) frame = present(began);
    drained_ = ended && !frame;
    return frame;
  }

  SourceStatus status() const {
    SourceStatus status = receiver_.status();
    if (status.state == SourceState::ended) {
      if (!drained_) return {SourceState::running};
      if (!has_shown_ && status.message.empty())
        status.message = "the video is damaged or cut short (no frame can be decoded)";
    }
    if (status.state != SourceState::running) return status;
    if (is_barren_) {
      return {SourceState::stalled, "the video cannot be decoded",
              "set the camera to H.264 or MJPEG, without encryption"};
    }
    if (Clock::now() < lagging_until_.load()) {
      return {SourceState::running, "decoding cannot keep up, and jumps to key frames",
              kind_ == SourceAddress::Kind::file ? "a scan reads every frame"
                                                 : "use the camera's substream, which is smaller"};
    }
    return status;
  }

 private:
  /// Returns whether the packet was a whole frame. The backlog keeps only the newest of those, so none is behind.
  bool decode(const Receiver::Packets::Entry& entry) {
    const bool is_new_connection = std::exchange(decoder_, entry.packet.decoder) != entry.packet.decoder;
    arrived_ = entry.arrived;
    if (entry.after_gap) avcodec_flush_buffers(decoder_->codec.get());
    if (!barren_since_ || is_new_connection) barren_since_ = entry.arrived;
    feed_decoder(entry.packet.data.get());
    is_barren_ = barren_since_ &&
                 entry.arrived - *barren_since_ > std::max<Clock::duration>(kBarrenLimit, receiver_.stalled_after());
    return (decoder_->codec->codec_descriptor->props & AV_CODEC_PROP_INTRA_ONLY) != 0;
  }

  /// Leaves the last frame that comes out in newest_. A bad packet costs only its own frame. Null ends the stream.
  void feed_decoder(const AVPacket* packet) {
    avcodec_send_packet(decoder_->codec.get(), packet);
    while (avcodec_receive_frame(decoder_->codec.get(), spare_.get()) >= 0) {
      std::swap(spare_, newest_);
      barren_since_.reset();
      ++decoded_;
    }
  }

  SourceFrame present(Clock::time_point began) {
    const AVRational pixel = decoder_->pixel.num > 0 ? decoder_->pixel : newest_->sample_aspect_ratio;
    const ImageView image = presenter_.present(*newest_, pixel, decoder_->orientation);
    const int64_t stamp = newest_->best_effort_timestamp;
    const double time =
        stamp == AV_NOPTS_VALUE ? seconds(arrived_ - *started_) : static_cast<double>(stamp) / AV_TIME_BASE;
    time_ = std::max(time, has_shown_ ? time_ + kSmallestStep : 0);
    has_shown_ = true;
    return {image, time_, arrived_, seconds(Clock::now() - began), decoded_ - 1 + receiver_.take_dropped()};
  }

  SourceAddress::Kind kind_;
  Receiver receiver_;
  std::optional<Clock::time_point> started_;

  std::shared_ptr<Receiver::Decoder> decoder_;
  av::Owned<AVFrame> newest_ = av::own(av_frame_alloc());
  av::Owned<AVFrame> spare_ = av::own(av_frame_alloc());
  Presenter presenter_;
  Clock::time_point arrived_;
  int64_t decoded_ = 0;  ///< In this call of newest().
  double time_ = 0;
  std::optional<Clock::time_point> barren_since_;  ///< When the first packet came that has given no frame yet.

  // status() reads these from any thread.
  std::atomic<bool> has_shown_ = false;
  std::atomic<bool> drained_ = false;
  std::atomic<bool> is_barren_ = false;
  std::atomic<Clock::time_point> lagging_until_{};
};

LiveSource::LiveSource(const SourceAddress& address) : reader_(std::make_unique<Reader>(address)) {}
LiveSource::~LiveSource() = default;
void LiveSource::open() { reader_->receiver().open(); }
std::optional<SourceFrame> LiveSource::newest() { return reader_->newest(); }
SourceStatus LiveSource::status() const { return reader_->status(); }
void LiveSource::set_paused(bool paused) { reader_->receiver().set_paused(paused); }
void LiveSource::stop() { reader_->receiver().stop(); }

}  // namespace l1face
