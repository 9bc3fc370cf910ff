#include "engine/media/video/sound.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace l1face {
namespace {

/// A file is entered at a picture, and may have stored that moment's sound so much earlier.
constexpr double kSoundLeadSeconds = 1;
/// Times in a container are rough. Within this, samples just follow each other, and lips are still in step.
constexpr int64_t kMostDrift = kSampleRate / 25;
/// A longer step back is the start of another recording, as it is for VideoReader.
constexpr double kSoundRestartSeconds = 1;

/// Lays decoded frames of any format into a window of stereo samples.
class SoundWindow {
 public:
  SoundWindow(int64_t first, int64_t count) : first_(first) { samples_.fill(std::vector<float>(count)); }

  bool is_full() const { return next_ && *next_ >= std::ssize(samples_[0]); }
  StereoSamples take() { return std::move(samples_); }

  void add(AVFrame& frame, std::optional<double> time) {
    if (frame.ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
      av_channel_layout_default(&frame.ch_layout, frame.ch_layout.nb_channels);
    const av::Owned<AVFrame> stereo = av::own(av_frame_alloc());
    stereo->format = AV_SAMPLE_FMT_FLTP;
    stereo->sample_rate = kSampleRate;
    stereo->ch_layout = kStereo;
    const int64_t held_back = swr_is_initialized(resampler_.get()) ? swr_get_delay(resampler_.get(), kSampleRate) : 0;
    if (swr_convert_frame(resampler_.get(), stereo.get(), &frame) < 0) {
      swr_close(resampler_.get());  // The format has changed, as it does between broadcasts.
      if (swr_convert_frame(resampler_.get(), stereo.get(), &frame) < 0) return;
    }
    if (time) {
      const int64_t stamped = std::llround(*time * kSampleRate) - held_back - first_;
      if (!next_ || std::abs(stamped - *next_) > kMostDrift) next_ = stamped;
    }
    if (next_) append(*stereo, *next_);
  }

 private:
  void append(const AVFrame& stereo, int64_t& at) {
    const int64_t end = std::min<int64_t>(stereo.nb_samples, std::ssize(samples_[0]) - at);
    for (size_t channel = 0; channel < samples_.size(); ++channel) {
      const auto* from = reinterpret_cast<const float*>(stereo.data[channel]);
      for (int64_t i = std::max<int64_t>(0, -at); i < end; ++i)
        samples_[channel][at + i] = std::isfinite(from[i]) ? std::clamp(from[i], -1.0F, 1.0F) : 0;
    }
    at += stereo.nb_samples;
  }

  int64_t first_;
  StereoSamples samples_;
  av::Owned<SwrContext> resampler_ = av::own(swr_alloc());
  std::optional<int64_t> next_;  ///< Where in the window the next sample belongs.
};

av::Owned<AVCodecContext> open_sound_decoder(const AVStream& stream) {
  av::Owned<AVCodecContext> decoder = av::own(avcodec_alloc_context3(avcodec_find_decoder(stream.codecpar->codec_id)));
  if (avcodec_parameters_to_context(decoder.get(), stream.codecpar) < 0) return nullptr;
  decoder->pkt_timebase = stream.time_base;
  return avcodec_open2(decoder.get(), nullptr, nullptr) < 0 ? nullptr : std::move(decoder);
}

}  // namespace

const AVStream* decodable_sound(const Demuxer& demuxer) {
  const AVStream* sound = demuxer.main_stream(AVMEDIA_TYPE_AUDIO);
  return sound != nullptr && avcodec_find_decoder(sound->codecpar->codec_id) != nullptr ? sound : nullptr;
}

StereoSamples read_sound(const std::filesystem::path& file, int64_t first, int64_t count) {
  const double entry = static_cast<double>(first) / kSampleRate - kSoundLeadSeconds;
  const std::optional<KeyFrame> key = Demuxer::key_before(file, entry);
  Demuxer demuxer = key ? Demuxer(file, *key) : Demuxer(file, entry);
  SoundWindow window(first, count);
  const AVStream* stream = decodable_sound(demuxer);
  const av::Owned<AVCodecContext> decoder = stream == nullptr ? nullptr : open_sound_decoder(*stream);
  if (!decoder) return window.take();

  const av::Owned<AVPacket> packet = av::own(av_packet_alloc());
  const av::Owned<AVFrame> frame = av::own(av_frame_alloc());
  double clock_shift = 0, reached = 0;
  while (!window.is_full() && demuxer.read(*stream, *packet)) {
    if (packet->size == 0 || packet->stream_index != stream->index) continue;  // The key frame comes first.
    avcodec_send_packet(decoder.get(), packet.get());
    while (avcodec_receive_frame(decoder.get(), frame.get()) >= 0) {
      std::optional<double> time;
      if (frame->best_effort_timestamp != AV_NOPTS_VALUE) {
        const double stamped = demuxer.seconds(*stream, frame->best_effort_timestamp);
        if (stamped + clock_shift < reached - kSoundRestartSeconds) clock_shift = reached - stamped;
        time = reached = stamped + clock_shift;
      }
      reached += static_cast<double>(frame->nb_samples) / std::max(1, frame->sample_rate);
      if (reached >= entry) window.add(*frame, time);
    }
  }
  return window.take();
}

}  // namespace l1face
