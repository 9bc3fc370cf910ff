#include "engine/media/live/receiver.h"

#include <algorithm>

#include "engine/media/video/decoding.h"

namespace l1face {
namespace {
using namespace std::chrono_literals;
using Kind = SourceAddress::Kind;

constexpr auto kStalledAfter = 2s;
constexpr auto kLostAfter = 5s;
constexpr auto kConnectingLimit = 10s;
constexpr std::array kRetryWaits{500ms, 1000ms, 2000ms, 4000ms, 8000ms};
/// Hikvision and Dahua cameras lock a user out for half an hour after five to seven wrong passwords.
constexpr std::array kWaitsAfterRefusal{5min, 15min, 30min};
/// A slow camera has stalled after so many of its own gaps, and is lost after twice that.
constexpr int kGapsToStall = 2;

Receiver::Packets::Role role_of(const AVPacket& packet, const AVCodecParameters& parameters) {
  using enum Receiver::Packets::Role;
  const AVCodecDescriptor* codec = avcodec_descriptor_get(parameters.codec_id);
  if (codec != nullptr && (codec->props & AV_CODEC_PROP_INTRA_ONLY) != 0) return whole;
  return (packet.flags & AV_PKT_FLAG_KEY) != 0 ? key : dependent;
}

}  // namespace

Receiver::Receiver(SourceAddress address) : address_(std::move(address)) {}

void Receiver::open() {
  if (address_.kind != Kind::stream) connect();
}

Receiver::~Receiver() {
  stop();
  if (thread_.joinable()) thread_.join();
}

void Receiver::start() {
  heard_ = playing_ = Clock::now();
  thread_ = std::thread([this] { run(); });
}

void Receiver::stop() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  control_.notify_all();
  arrival_.notify_all();
}

void Receiver::set_paused(bool paused) {
  const std::lock_guard lock(mutex_);
  paused_ = paused;
  control_.notify_all();
}

std::optional<Receiver::Packets::Entry> Receiver::take(Clock::duration patience) {
  std::unique_lock lock(mutex_);
  arrival_.wait_for(lock, patience,
                    [&] { return !packets_.empty() || stopping_ || status_.state == SourceState::ended; });
  return packets_.pop();
}

int64_t Receiver::take_dropped() {
  const std::lock_guard lock(mutex_);
  return packets_.take_dropped();
}

SourceStatus Receiver::status() const {
  const std::lock_guard lock(mutex_);
  return status_.state == SourceState::ended && !packets_.empty() ? SourceStatus{SourceState::running} : status_;
}

void Receiver::connect() {
  heard_ = Clock::now();
  const auto open_live = address_.kind == Kind::camera ? open_camera : open_stream;
  std::unique_ptr<Feed> feed =
      address_.kind == Kind::file ? open_recording(address_) : open_live(address_, [this] { return keep_waiting(); });
  const FeedFormat format = feed->format();
  decoder_ = std::make_shared<Decoder>(
      Decoder{open_decoder(*format.parameters, {1, AV_TIME_BASE}, address_.title), format.pixel, format.orientation});
  feed_ = std::move(feed);
}

void Receiver::run() {
  SourceStatus outcome;
  do {
    outcome = {address_.kind == Kind::file ? SourceState::ended : SourceState::retrying};
    try {
      if (!feed_) connect();
      receive();
    } catch (const FeedError& error) {
      outcome.message = error.failure;
      outcome.advice = error.advice;
      refusals_ = error.is_refusal ? refusals_ + 1 : 0;
    } catch (const Error& error) {
      outcome.message = error.cause();
    } catch (const std::exception& error) {
      outcome.message = error.what();
    }
    feed_.reset();
  } while (report_and_wait(outcome));
}

void Receiver::receive() {
  for (bool is_first = true;; is_first = false) {
    av::Owned<AVPacket> packet = av::own(av_packet_alloc());
    if (!feed_->read(*packet) || !wait_until_due(*packet)) return;
    const Clock::time_point before = std::exchange(heard_, Clock::now());
    // Until the second packet, nothing says that it is not slow. After that, a long gap is remembered for a few more.
    pace_ =
        is_first ? Clock::duration(kConnectingLimit) / (2 * kGapsToStall) : std::max(heard_ - before, pace_.load() / 2);
    failures_ = refusals_ = 0;
    const Packets::Role role = role_of(*packet, *feed_->format().parameters);
    const std::lock_guard lock(mutex_);
    packets_.push({std::move(packet), decoder_}, role, heard_);
    status_ = {SourceState::running};
    arrival_.notify_all();
  }
}

Receiver::Clock::duration Receiver::stalled_after() const {
  return std::max<Clock::duration>(kStalledAfter, kGapsToStall * pace_.load());
}

bool Receiver::keep_waiting() {
  const Clock::duration silence = Clock::now() - heard_;
  const std::lock_guard lock(mutex_);
  if (status_.state == SourceState::running && silence > stalled_after())
    status_ = {SourceState::stalled, "no video is coming"};
  return !stopping_ && silence < (status_.state == SourceState::stalled
                                      ? std::max<Clock::duration>(kLostAfter, 2 * stalled_after())
                                      : std::max<Clock::duration>(kConnectingLimit, stalled_after()));
}

bool Receiver::wait_until_due(const AVPacket& packet) {
  std::unique_lock lock(mutex_);
  if (packet.dts == AV_NOPTS_VALUE) return !stopping_;
  while (control_.wait_until(lock, playing_ + std::chrono::microseconds(packet.dts),
                             [&] { return stopping_ || paused_; })) {
    if (stopping_) return false;
    const Clock::time_point since = Clock::now();
    control_.wait(lock, [&] { return stopping_ || !paused_; });
    playing_ += Clock::now() - since;
  }
  return true;
}

bool Receiver::report_and_wait(const SourceStatus& why) {
  std::unique_lock lock(mutex_);
  if (stopping_) return false;
  status_ = why;
  arrival_.notify_all();
  if (why.state == SourceState::ended) return false;
  failures_ = std::min<int>(failures_ + 1, kRetryWaits.size());
  const std::chrono::milliseconds wait = refusals_ > 0
                                             ? kWaitsAfterRefusal.at(std::min(refusals_, kWaitsAfterRefusal.size()) - 1)
                                             : kRetryWaits.at(failures_ - 1);
  return !control_.wait_for(lock, wait, [&] { return stopping_; });
}

}  // namespace l1face
