#include "engine/media/video/sound.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "engine/media/video/encoding.h"

namespace l1face {
namespace {

constexpr AVChannelLayout kStereo = {.order = AV_CHANNEL_ORDER_NATIVE, .nb_channels = 2, .u = {AV_CH_LAYOUT_STEREO}};
constexpr int64_t kSoundBitRate = 160'000;
/// A file is entered at a picture, and may have stored that moment's sound so much earlier.
constexpr double kSoundLeadSeconds = 1;
/// Times in a container are rough. Within this, samples just follow each other, and lips are still in step.
constexpr int64_t kMostDrift = kSampleRate / 25;
/// No camera has more inputs, and each costs a reading of the file.
constexpr size_t kMostTracks = 16;
/// Two mono tracks with the same sound then keep its level, since each is spread over two channels by the same factor.
constexpr float kTrackGain = 0.7071F;

av::Owned<AVFrame> stereo_frame() {
  av::Owned<AVFrame> frame = av::own(av_frame_alloc());
  frame->format = AV_SAMPLE_FMT_FLTP;
  frame->sample_rate = kSampleRate;
  frame->ch_layout = kStereo;
  return frame;
}

Demuxer demuxer_from(const std::filesystem::path& file, double time) {
  const std::optional<KeyFrame> key = Demuxer::key_before(file, time);
  return key ? Demuxer(file, *key) : Demuxer(file, time);
}

av::Owned<AVCodecContext> open_sound_decoder(const AVStream& stream) {
  av::Owned<AVCodecContext> decoder = av::own(avcodec_alloc_context3(avcodec_find_decoder(stream.codecpar->codec_id)));
  if (avcodec_parameters_to_context(decoder.get(), stream.codecpar) < 0) return nullptr;
  decoder->pkt_timebase = stream.time_base;
  return avcodec_open2(decoder.get(), nullptr, nullptr) < 0 ? nullptr : std::move(decoder);
}

}  // namespace

std::vector<const AVStream*> sound_tracks(const Demuxer& demuxer) {
  const AVStream* main = demuxer.main_stream(AVMEDIA_TYPE_AUDIO);
  if (main == nullptr || avcodec_find_decoder(main->codecpar->codec_id) == nullptr) return {};
  const auto kind = [](const AVStream* track) {
    const AVDictionaryEntry* language = av_dict_get(track->metadata, "language", nullptr, 0);
    return std::tuple(track->codecpar->codec_id, track->codecpar->ch_layout.nb_channels,
                      std::string_view(language == nullptr ? "" : language->value));
  };
  std::vector<const AVStream*> tracks{main};
  if (main->codecpar->ch_layout.nb_channels != 1) return tracks;
  for (const AVStream* other : std::span(demuxer.format().streams, demuxer.format().nb_streams)) {
    if (other != main && kind(other) == kind(main) && tracks.size() < kMostTracks) tracks.push_back(other);
  }
  return tracks;
}

SoundReader::SoundReader(const std::filesystem::path& file, int64_t first) {
  do {
    tracks_.emplace_back(file, tracks_.size(), first);
  } while (tracks_.size() < tracks_.front().track_count());
}

StereoSamples SoundReader::read(int64_t count) {
  if (tracks_.size() == 1) return tracks_.front().read(count);
  StereoSamples mix;
  mix.fill(std::vector<float>(count));
  for (TrackReader& track : tracks_) {
    const StereoSamples samples = track.read(count);
    for (size_t channel = 0; channel < mix.size(); ++channel) {
      for (int64_t i = 0; i < count; ++i)
        mix[channel][i] = std::clamp(mix[channel][i] + kTrackGain * samples[channel][i], -1.0F, 1.0F);
    }
  }
  return mix;
}

TrackReader::TrackReader(const std::filesystem::path& file, size_t track, int64_t first)
    : position_(first),
      entry_(static_cast<double>(first) / kSampleRate - kSoundLeadSeconds),
      demuxer_(demuxer_from(file, entry_)),
      tracks_(sound_tracks(demuxer_)),
      stream_(track < tracks_.size() ? tracks_[track] : nullptr),
      decoder_(stream_ == nullptr ? nullptr : open_sound_decoder(*stream_)) {}

StereoSamples TrackReader::read(int64_t count) {
  const int64_t begin = position_, end = position_ += count;
  while (decoder_ && next_.value_or(begin) < end) {
    if (!decode_packet()) decoder_.reset();
  }
  StereoSamples samples;
  samples.fill(std::vector<float>(count));
  for (const auto& [first, frame] : pieces_) {
    for (size_t channel = 0; channel < samples.size(); ++channel) {
      const auto* from = reinterpret_cast<const float*>(frame->data[channel]);
      for (int64_t at = std::max(first, begin); at < std::min(first + frame->nb_samples, end); ++at)
        samples[channel][at - begin] = std::isfinite(from[at - first]) ? std::clamp(from[at - first], -1.0F, 1.0F) : 0;
    }
  }
  std::erase_if(pieces_, [&](const Piece& piece) { return piece.first + piece.samples->nb_samples <= end; });
  return samples;
}

bool TrackReader::decode_packet() {
  const av::Owned<AVPacket> packet = av::own(av_packet_alloc());
  if (!demuxer_.read(*stream_, *packet)) return false;
  if (packet->size == 0 || packet->stream_index != stream_->index) return true;  // The key frame comes first.
  avcodec_send_packet(decoder_.get(), packet.get());
  const av::Owned<AVFrame> frame = av::own(av_frame_alloc());
  while (avcodec_receive_frame(decoder_.get(), frame.get()) >= 0) {
    std::optional<double> time;
    if (frame->best_effort_timestamp != AV_NOPTS_VALUE) {
      const double stamp = demuxer_.seconds(*stream_, frame->best_effort_timestamp);
      time = reached_ = reached_ == 0 ? clock_.time_of(stamp) : clock_.time_of(stamp, reached_, reached_);
    }
    reached_ += static_cast<double>(frame->nb_samples) / std::max(1, frame->sample_rate);
    if (reached_ >= entry_) add(*frame, time);
  }
  return true;
}

void TrackReader::add(AVFrame& frame, std::optional<double> time) {
  if (frame.ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
    av_channel_layout_default(&frame.ch_layout, frame.ch_layout.nb_channels);
  av::Owned<AVFrame> stereo = stereo_frame();
  const int64_t held_back = swr_is_initialized(resampler_.get()) ? swr_get_delay(resampler_.get(), kSampleRate) : 0;
  if (swr_convert_frame(resampler_.get(), stereo.get(), &frame) < 0) {
    swr_close(resampler_.get());  // The format has changed, as it does between broadcasts.
    if (swr_convert_frame(resampler_.get(), stereo.get(), &frame) < 0) return;
  }
  if (time) {
    const int64_t stamped = std::llround(*time * kSampleRate) - held_back;
    if (!next_ || std::abs(stamped - *next_) > kMostDrift) next_ = stamped;
  }
  if (!next_) return;
  const int64_t first = std::exchange(*next_, *next_ + stereo->nb_samples);
  pieces_.push_back({first, std::move(stereo)});
}

SoundEncoder::SoundEncoder(int64_t first)
    : encoder_(av::own(avcodec_alloc_context3(avcodec_find_encoder(AV_CODEC_ID_AAC)))), position_(first) {
  encoder_->sample_fmt = AV_SAMPLE_FMT_FLTP;
  encoder_->sample_rate = kSampleRate;
  encoder_->ch_layout = kStereo;
  encoder_->time_base = {1, kSampleRate};
  encoder_->bit_rate = kSoundBitRate;
  encoder_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  av_opt_set(encoder_.get(), "aac_coder", "fast", AV_OPT_SEARCH_CHILDREN);
  if (avcodec_open2(encoder_.get(), nullptr, nullptr) < 0)
    throw Error(Errc::unsupported, "this FFmpeg cannot encode AAC");
}

int SoundEncoder::add(const StereoSamples& samples, const Sink& take) {
  for (size_t channel = 0; channel < samples.size(); ++channel)
    waiting_[channel].insert(waiting_[channel].end(), samples[channel].begin(), samples[channel].end());
  return encode_frames(kAacFrame, take);
}

int SoundEncoder::finish(const Sink& take) {
  const int result = encode_frames(1, take);
  return result < 0 ? result : encode(*encoder_, nullptr, take);
}

int SoundEncoder::encode_frames(size_t least, const Sink& take) {
  int result = 0;
  size_t done = 0;
  while (result >= 0 && waiting_[0].size() - done >= least) {
    const av::Owned<AVFrame> frame = stereo_frame();
    frame->nb_samples = static_cast<int>(std::min<size_t>(kAacFrame, waiting_[0].size() - done));
    if (av_frame_get_buffer(frame.get(), 0) < 0) throw std::bad_alloc();
    for (size_t channel = 0; channel < waiting_.size(); ++channel)
      std::copy_n(&waiting_[channel][done], frame->nb_samples, reinterpret_cast<float*>(frame->data[channel]));
    frame->pts = std::exchange(position_, position_ + frame->nb_samples);
    done += frame->nb_samples;
    result = encode(*encoder_, frame.get(), take);
  }
  for (std::vector<float>& channel : waiting_)
    channel.erase(channel.begin(), channel.begin() + static_cast<std::ptrdiff_t>(done));
  return result;
}

}  // namespace l1face
