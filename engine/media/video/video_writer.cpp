#include "engine/media/video/video_writer.h"

#include <algorithm>
#include <cmath>
#include <queue>

#include "engine/core/files.h"
#include "engine/media/scaler.h"
#include "engine/media/video/demuxer.h"
#include "engine/media/video/encoding.h"
#include "engine/media/video/sound.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

av::Owned<AVFormatContext> container_for(const fs::path& file) {
  av::silence();
  if (av_match_ext(file.c_str(), "mp4,mov,mkv") == 0) {
    throw Error(Errc::unsupported, file, "a video's name must end in .mp4, .mov or .mkv");
  }
  av::Owned<AVFormatContext> container = av::own(avformat_alloc_context());
  container->oformat = av_guess_format(nullptr, ("video" + file.extension().string()).c_str(), nullptr);
  if (container->oformat == nullptr) throw Error(Errc::unsupported, file, "FFmpeg cannot write this container");
  container->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;  // Lets FLAC into MP4.
  return container;
}

/// Hands on a source's sound packets, on the clock of its frames.
class Soundtrack {
 public:
  Soundtrack(const fs::path& source, const ReadOptions& part)
      : demuxer_(source), stream_(demuxer_.main_stream(AVMEDIA_TYPE_AUDIO)), part_(part) {}

  /// Null for a silent source.
  const AVCodecParameters* parameters() const { return stream_ == nullptr ? nullptr : stream_->codecpar; }
  size_t decodable_tracks() const { return sound_tracks(demuxer_).size(); }

  /// The next packet, addressed to `target`, or null once the sound has passed `time` or ended.
  AVPacket* next(double time, const AVStream& target) {
    while (reached_ <= std::min(time, part_.to) && demuxer_.read(*stream_, *packet_)) {
      if (packet_->pts == AV_NOPTS_VALUE) continue;
      const double own = demuxer_.seconds(*stream_, packet_->pts);
      reached_ = ends_ ? clock_.time_of(own, reached_, *ends_) : clock_.time_of(own);
      ends_ = reached_ + static_cast<double>(packet_->duration) * av_q2d(stream_->time_base);
      if ((part_.from > 0 && reached_ < part_.from) || reached_ >= part_.to) continue;
      const int64_t stamp = std::llround((reached_ - part_.from) / av_q2d(target.time_base));
      if (stamp <= last_stamp_) continue;  // A muxer would give up on the whole file.
      packet_->pts = packet_->dts = last_stamp_ = stamp;
      packet_->duration = av_rescale_q(packet_->duration, stream_->time_base, target.time_base);
      packet_->stream_index = target.index;
      return packet_.get();
    }
    return nullptr;
  }

 private:
  Demuxer demuxer_;
  const AVStream* stream_;
  ReadOptions part_;
  av::Owned<AVPacket> packet_ = av::own(av_packet_alloc());
  SteadyClock clock_{demuxer_};
  double reached_ = 0;
  std::optional<double> ends_;  ///< When the last packet does.
  int64_t last_stamp_ = INT64_MIN;
};

}  // namespace

class VideoWriter::Encoder {
 public:
  Encoder(const fs::path& file, VideoWriterOptions options)
      : name_(file), options_(std::move(options)), container_(container_for(file)), output_(file) {}

  void write(const VideoFrame& frame) {
    if (frame.image.format != PixelFormat::i420) throw Error(Errc::invalid_argument, "a video writer takes I420");
    if (!codec_) start(frame);
    check(av_frame_make_writable(picture_.get()));
    copy_into(frame.image, *picture_);
    picture_->pts = std::max(ticks(frame.time - options_.part.from), picture_->pts + 1);
    durations_.push(ticks(frame.duration));
    write_picture(picture_.get());
    copy_sound_until(frame.time);
    convert_sound_until(frame.time + frame.duration);
  }

  void write(const StereoSamples& samples) { check(own_sound_.value().add(samples, sound_sink())); }

  void commit() {
    if (!codec_) throw Error(Errc::invalid_argument, name_, "a video needs at least one frame");
    write_picture(nullptr);
    copy_sound_until(INFINITY);
    if (own_sound_) check(own_sound_->finish(sound_sink()));
    check(av_write_trailer(container_.get()));
    file_.reset();
    commit_sealed(output_, options_.seal);
  }

 private:
  void check(int result) const {
    if (result < 0) throw Error(Errc::io, name_, "cannot write: " + av::describe(result));
  }

  void start(const VideoFrame& first) {
    codec_ = video_encoder_for(first, {"veryfast", "20", options_.threads});
    check(avcodec_open2(codec_.get(), nullptr, nullptr));
    picture_ = picture_for(*codec_);

    video_ = &add_stream(*container_);
    video_->time_base = kTick;
    video_->avg_frame_rate = codec_->framerate;
    check(avcodec_parameters_from_context(video_->codecpar, codec_.get()));
    if (!options_.sound_from.empty()) add_sound();
    if (options_.takes_sound) add_own_sound();

    // The muxer opens this address again, to move an MP4's index to the front, where browsers want it.
    container_->url = av_strdup(("file:" + output_.temporary_path().string()).c_str());
    check(avio_open(&container_->pb, container_->url, AVIO_FLAG_WRITE));
    file_.reset(container_->pb);
    AVDictionary* settings = nullptr;
    av_dict_set(&settings, "movflags", "+faststart", 0);
    const int result = avformat_write_header(container_.get(), &settings);
    av_dict_free(&settings);
    check(result);
  }

  void add_sound() {
    const AVCodecParameters* sound = soundtrack_.emplace(options_.sound_from, options_.part).parameters();
    if (sound == nullptr || sound->sample_rate <= 0) return;
    if (const size_t tracks = soundtrack_->decodable_tracks();
        tracks > 1 || (tracks == 1 && !container_holds(*sound))) {
      soundtrack_.reset();
      converted_.emplace(options_.sound_from, std::llround(options_.part.from * kSampleRate));
      return add_own_sound();
    }
    if (!container_holds(*sound)) {
      if (options_.warn) {
        options_.warn(name_.string() + ": written without sound, since it cannot hold " +
                      avcodec_get_name(sound->codec_id) + ", and FFmpeg cannot decode that");
      }
      return;
    }
    sound_ = &add_stream(*container_);
    check(avcodec_parameters_copy(sound_->codecpar, sound));
    sound_->codecpar->codec_tag = 0;
    sound_->time_base = {1, sound->sample_rate};
  }

  void add_own_sound() {
    sound_ = &add_stream(*container_);
    check(avcodec_parameters_from_context(sound_->codecpar, &own_sound_.emplace().context()));
    sound_->time_base = {1, kSampleRate};
  }

  SoundEncoder::Sink sound_sink() {
    return [this](av::Owned<AVPacket> packet) {
      av_packet_rescale_ts(packet.get(), {1, kSampleRate}, sound_->time_base);
      packet->stream_index = sound_->index;
      check(av_interleaved_write_frame(container_.get(), packet.get()));
    };
  }

  bool container_holds(const AVCodecParameters& sound) const {
    // The MOV muxer lists these, and then refuses them.
    const bool mp4_only = sound.codec_id == AV_CODEC_ID_OPUS || sound.codec_id == AV_CODEC_ID_FLAC;
    if (mp4_only && std::string_view(container_->oformat->name) == "mov") return false;
    // Newer versions of FFmpeg put uncompressed sound into MP4, where few players expect it.
    const bool is_uncompressed = av_get_exact_bits_per_sample(sound.codec_id) > 0;
    if (is_uncompressed && std::string_view(container_->oformat->name) == "mp4") return false;
    return avformat_query_codec(container_->oformat, sound.codec_id, FF_COMPLIANCE_NORMAL) == 1;
  }

  /// Null drains the encoder.
  void write_picture(const AVFrame* picture) {
    check(encode(*codec_, picture, [&](av::Owned<AVPacket> packet) {
      packet->duration = durations_.front();
      durations_.pop();
      av_packet_rescale_ts(packet.get(), kTick, video_->time_base);
      packet->stream_index = video_->index;
      check(av_interleaved_write_frame(container_.get(), packet.get()));
    }));
  }

  void copy_sound_until(double time) {
    if (sound_ == nullptr || !soundtrack_) return;
    while (AVPacket* packet = soundtrack_->next(time, *sound_))
      check(av_interleaved_write_frame(container_.get(), packet));
  }

  void convert_sound_until(double time) {
    if (!converted_) return;
    const int64_t end = std::llround((std::min(time, options_.part.to) - options_.part.from) * kSampleRate);
    while (samples_ < end) {  // In pieces, since a frame may show for hours.
      const int64_t count = std::min<int64_t>(end - samples_, kSampleRate);
      write(converted_->read(count));
      samples_ += count;
    }
  }

  fs::path name_;
  VideoWriterOptions options_;
  av::Owned<AVFormatContext> container_;
  AtomicFile output_;
  av::Owned<AVIOContext> file_;
  av::Owned<AVCodecContext> codec_;
  av::Owned<AVFrame> picture_;
  std::queue<int64_t> durations_;  ///< Of the frames that are inside the encoder.
  std::optional<Soundtrack> soundtrack_;
  std::optional<SoundReader> converted_;  ///< In place of that, if the sound cannot be copied as it is.
  int64_t samples_ = 0;                   ///< How many it has given.
  std::optional<SoundEncoder> own_sound_;
  AVStream* video_ = nullptr;
  AVStream* sound_ = nullptr;
};

VideoWriter::VideoWriter(const fs::path& file, const VideoWriterOptions& options)
    : encoder_(std::make_unique<Encoder>(file, options)) {}
VideoWriter::~VideoWriter() = default;
void VideoWriter::write(const VideoFrame& frame) { encoder_->write(frame); }
void VideoWriter::write(const StereoSamples& samples) { encoder_->write(samples); }
void VideoWriter::commit() { encoder_->commit(); }

}  // namespace l1face
