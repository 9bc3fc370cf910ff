#include "engine/media/video/demuxer.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include "engine/core/files.h"
#include "engine/media/media_kind.h"
#include "engine/media/video/page_film.h"
#include "engine/media/video/steady_clock.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

constexpr unsigned kFullProbeBytes = 1 << 20;

std::shared_ptr<AVIOContext> open_for_reading(const fs::path& file) {
  av::silence();
  require_media(file);
  if (std::unique_ptr<Pages> pages = open_pages(file)) return film_of(std::move(pages));
  AVIOContext* opened = nullptr;
  // With the prefix, a name such as "http:clip.mp4" is a file's like any other.
  const int result = avio_open(&opened, ("file:" + file.string()).c_str(), AVIO_FLAG_READ);
  if (result < 0) throw Error(Errc::io, file, "cannot read: " + av::describe(result));
  return av::own(opened);
}

/// A bare stream may begin anywhere, and what identifies it may come only with its first key frame.
bool starts_like_bare_stream(AVIOContext& input) {
  const unsigned start = avio_rb32(&input);
  avio_seek(&input, 0, SEEK_SET);
  return start == 1 || start >> 8 == 1;
}

/// Content counts before the name. FFmpeg's weak guesses would pass most any bytes.
const AVInputFormat* probe(const fs::path& file, AVIOContext& input, unsigned bytes) {
  if (is_bare_mjpeg(file)) return av_find_input_format("mjpeg");
  if (starts_like_bare_stream(input)) bytes = kFullProbeBytes;
  const AVInputFormat* format = nullptr;
  if (av_probe_input_buffer2(&input, &format, "", nullptr, 0, bytes) > AVPROBE_SCORE_RETRY) return format;
  if (named_like(file, std::array{".h264", ".264"})) return av_find_input_format("h264");
  return named_like(file, std::array{".h265", ".265", ".hevc"}) ? av_find_input_format("hevc") : nullptr;
}

bool lists_other_files(const AVInputFormat& format) {
  constexpr std::array<std::string_view, 6> kLists{"concat", "dash", "hls", "imf", "sdp", "vobsub"};
  return std::ranges::find(kLists, format.name) != kLists.end();
}

/// Icons, drawings and the like, which FFmpeg presents as videos of one frame.
bool is_still(const AVInputFormat& format) {
  const std::string_view name = format.name;
  return name.ends_with("_pipe") || name == "ico";
}

/// While they are being written, these are searched by reading them from the start.
bool lacks_own_index(const AVInputFormat& format) {
  const std::string_view name = format.name;
  return name.starts_with("matroska") || name == "flv";
}

/// A fragmented MP4's header counts no frames.
bool is_fragmented(const AVFormatContext& format, const AVStream* video) {
  return std::string_view(format.iformat->name).starts_with("mov") && video != nullptr && video->nb_frames == 0;
}

/// Takes the times at even steps through a file. A step that is far longer than most is a jump, and no quiet scene.
bool is_one_clock(std::vector<double> times) {
  constexpr double kMostTimesTheUsual = 8;
  if (times.size() < 2) return true;
  std::adjacent_difference(times.begin(), times.end(), times.begin());
  const std::span steps = std::span(times).subspan(1);
  std::ranges::sort(steps);
  return steps.front() > 0 && steps.back() < kMostStepAhead + kMostTimesTheUsual * steps[(steps.size() - 1) / 2];
}

Error damaged(const fs::path& file, int error) {
  return Error(Errc::bad_format, file, "the video is damaged or cut short (" + av::describe(error) + ")");
}

std::span<AVStream* const> streams_of(const AVFormatContext& format) { return {format.streams, format.nb_streams}; }

}  // namespace

bool Demuxer::recognises(const fs::path& file) {
  const AVInputFormat* format = probe(file, *open_for_reading(file), kFullProbeBytes);
  return format != nullptr && !lists_other_files(*format);
}

Demuxer::Content Demuxer::content_of(const fs::path& file) {
  constexpr unsigned kProbeBytes = 8192;
  try {
    Demuxer demuxer;
    demuxer.open(file, kProbeBytes);
    if (is_still(*demuxer.format_->iformat)) return Content::unknown;
    const bool streams_come_later = (demuxer.format_->ctx_flags & AVFMTCTX_NOHEADER) != 0;
    if (streams_come_later && demuxer.main_stream(AVMEDIA_TYPE_VIDEO) == nullptr) demuxer.find_streams(file);
    if (demuxer.main_stream(AVMEDIA_TYPE_VIDEO) != nullptr) return Content::video;
    return demuxer.main_stream(AVMEDIA_TYPE_AUDIO) != nullptr ? Content::sound : Content::unknown;
  } catch (const Error&) {
    return Content::unknown;
  }
}

bool Demuxer::has_second_frame(const fs::path& file) try {
  Demuxer demuxer = header_of(file);
  const AVStream* video = demuxer.main_stream(AVMEDIA_TYPE_VIDEO);
  const av::Owned<AVPacket> packet = av::own(av_packet_alloc());
  return video != nullptr && !is_still(*demuxer.format_->iformat) && demuxer.read(*video, *packet) &&
         demuxer.read(*video, *packet);
} catch (const Error&) {
  return false;
}

size_t Demuxer::video_stream_count() const {
  return std::ranges::count_if(streams_of(*format_), [](const AVStream* stream) {
    return stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO && stream->nb_frames != 1 &&
           (stream->disposition & (AV_DISPOSITION_ATTACHED_PIC | AV_DISPOSITION_TIMED_THUMBNAILS)) == 0;
  });
}

Demuxer Demuxer::header_of(const fs::path& file) {
  Demuxer demuxer;
  demuxer.open(file, kFullProbeBytes);
  return demuxer;
}

std::optional<KeyFrame> Demuxer::key_before(const fs::path& file, double time) {
  constexpr int kClockChecks = 32;         // A restart is missed only if what came before it is a smaller share.
  constexpr int64_t kNearBytes = 1 << 15;  // Decoding so much takes no longer than another look.
  if (time <= 0) return std::nullopt;
  Demuxer demuxer = header_of(file);
  const std::string_view container = demuxer.format_->iformat->name;
  if (container != "mpeg" && container != "mpegts") return std::nullopt;
  demuxer.find_streams(file);
  AVStream* video = demuxer.main_stream(AVMEDIA_TYPE_VIDEO);
  if (video == nullptr) return std::nullopt;

  const int64_t size = avio_size(demuxer.file_.get());
  std::optional<KeyFrame> found;
  int64_t low = 0, high = size;
  const auto narrow = [&](int64_t position) {
    const std::optional<KeyFrame> key = demuxer.key_after(*video, position);
    if (key && demuxer.seconds(*video, key->shown) <= time) {
      found = key;
      low = std::max(position, key->position);
    } else {
      high = std::min(high, position);
    }
    return key;
  };
  std::vector<double> times;
  for (int check = 0; check < kClockChecks; ++check) {
    const std::optional<KeyFrame> key = narrow(size / kClockChecks * check);
    if (!key) break;
    if (times.empty() || times.back() != demuxer.seconds(*video, key->shown))
      times.push_back(demuxer.seconds(*video, key->shown));
  }
  if (!is_one_clock(times)) return std::nullopt;
  while (high - low > kNearBytes) narrow(std::midpoint(low, high));
  return found;
}

std::optional<KeyFrame> Demuxer::key_after(AVStream& stream, int64_t position) {
  const av::Owned<AVPacket> packet = av::own(av_packet_alloc());
  av_seek_frame(format_.get(), stream.index, position, AVSEEK_FLAG_BYTE);
  read(stream, *packet);  // The tail of a frame, which may pass for a key frame.
  while (read(stream, *packet)) {
    if ((packet->flags & AV_PKT_FLAG_KEY) != 0 && packet->pts != AV_NOPTS_VALUE && packet->pos >= 0)
      return place_of(stream, *packet);
  }
  return std::nullopt;
}

bool Demuxer::is_finished_within(const fs::path& file, double seconds) {
  const Demuxer demuxer = header_of(file);
  const AVStream* video = demuxer.main_stream(AVMEDIA_TYPE_VIDEO);
  if (video == nullptr || is_fragmented(*demuxer.format_, video)) return false;
  const double length = std::max(demuxer.duration(), static_cast<double>(video->duration) * av_q2d(video->time_base));
  return length > 0 && length < seconds;
}

Demuxer::Demuxer(const fs::path& file, double from) {
  open(file, kFullProbeBytes);
  find_streams(file);
  // Where the clock may restart in mid-file, or there is none, a timestamp does not say where a time is.
  const bool has_one_clock = (format_->iformat->flags & (AVFMT_TS_DISCONT | AVFMT_NOTIMESTAMPS)) == 0;
  const AVStream* video = main_stream(AVMEDIA_TYPE_VIDEO);
  if (from <= 0 || !has_one_clock || video == nullptr) return;
  skipped_start_ = seek(*video, from);
  reached_ = longest_step_ = 0;
  read_failed_ = false;
  if (skipped_start_) return;
  open(file, kFullProbeBytes);
  find_streams(file);
}

Demuxer::Demuxer(const fs::path& file, const KeyFrame& key) : skipped_start_(true) {
  for (const bool jumps : {true, false}) {
    open(file, kFullProbeBytes);
    find_streams(file);
    AVStream* video = main_stream(AVMEDIA_TYPE_VIDEO);
    if (video == nullptr) break;
    if (jumps) jump_to(*video, key);
    reached_ = longest_step_ = 0;
    read_failed_ = false;
    if (skip_to(*video, key)) return;
  }
  throw Error(Errc::bad_format, file, "the file changed while it was being read");
}

KeyFrame Demuxer::place_of(AVStream& stream, const AVPacket& packet) const {
  // Matroska is entered at the cluster that holds a frame, which reading has put in the index.
  const AVIndexEntry* entry = avformat_index_get_entry_from_timestamp(&stream, packet.pts, AVSEEK_FLAG_BACKWARD);
  if (entry != nullptr && lacks_own_index(*format_->iformat)) return {packet.pts, entry->timestamp, entry->pos};
  return {packet.pts, packet.pts, packet.pos};
}

void Demuxer::jump_to(AVStream& stream, const KeyFrame& key) {
  if ((format_->iformat->flags & AVFMT_TS_DISCONT) != 0 && (format_->iformat->flags & AVFMT_NO_BYTE_SEEK) == 0 &&
      key.position >= 0) {
    av_seek_frame(format_.get(), stream.index, key.position, AVSEEK_FLAG_BYTE);
    return;
  }
  if (lacks_own_index(*format_->iformat) && key.position >= 0)
    av_add_index_entry(&stream, key.position, key.indexed, 0, 0, AVINDEX_KEYFRAME);
  av_seek_frame(format_.get(), stream.index, key.indexed, AVSEEK_FLAG_BACKWARD);
}

bool Demuxer::skip_to(const AVStream& stream, const KeyFrame& key) {
  av::Owned<AVPacket> packet = av::own(av_packet_alloc());
  while (read(stream, *packet) && packet->pts <= key.shown) {
    if (packet->pts != key.shown || (packet->flags & AV_PKT_FLAG_KEY) == 0) continue;
    held_ = std::move(packet);
    return true;
  }
  return false;
}

void Demuxer::open(const fs::path& file, unsigned probe_bytes) {
  format_.reset();
  file_ = open_for_reading(file);
  const AVInputFormat* kind = probe(file, *file_, probe_bytes);
  if (kind == nullptr) throw Error(Errc::bad_format, file, "not a video");
  if (lists_other_files(*kind)) throw Error(Errc::bad_format, file, "is a playlist, not a video");

  AVFormatContext* format = av::own(avformat_alloc_context()).release();
  format->pb = file_.get();
  // Demuxers open things in two ways: through this callback, and through nested contexts that inherit the whitelist.
  format->io_open = [](AVFormatContext*, AVIOContext**, const char*, int, AVDictionary**) { return AVERROR(EPERM); };
  format->protocol_whitelist = av_strdup("none");
  const int result = avformat_open_input(&format, "", kind, nullptr);  // Frees `format` if it fails.
  format_.reset(format);
  if (result < 0) throw damaged(file, result);
}

void Demuxer::find_streams(const fs::path& file) {
  if (const int result = avformat_find_stream_info(format_.get(), nullptr); result < 0) throw damaged(file, result);
}

bool Demuxer::seek(const AVStream& stream, double time) {
  constexpr double kMaxTick = 1e18;
  const av::Owned<AVPacket> packet = av::own(av_packet_alloc());
  // Indexes go by the order of decoding, so the key frame that is found may show too late. The second try is earlier.
  for (const double lead : {0.0, 1.0}) {
    const double tick = std::min((time - lead - seconds(stream, 0)) / av_q2d(stream.time_base), kMaxTick);
    const auto jump = [&] {
      return av_seek_frame(format_.get(), stream.index, std::llround(tick), AVSEEK_FLAG_BACKWARD) >= 0;
    };
    if (!jump() || !read(stream, *packet) || (packet->flags & AV_PKT_FLAG_KEY) == 0) return false;
    // Without the time of showing, a frame is known only to follow its time of decoding closely.
    const bool stamped = packet->pts != AV_NOPTS_VALUE;
    if (stamped ? seconds(stream, packet->pts) <= time : lead > 0) return jump();
  }
  return false;
}

AVStream* Demuxer::main_stream(AVMediaType type) const {
  const auto rank = [](const AVStream& stream) {
    return std::pair(stream.disposition & AV_DISPOSITION_DEFAULT,
                     int64_t{stream.codecpar->width} * stream.codecpar->height);
  };
  AVStream* best = nullptr;
  for (AVStream* stream : streams_of(*format_)) {
    if (stream->codecpar->codec_type != type || (stream->disposition & AV_DISPOSITION_ATTACHED_PIC) != 0) continue;
    if (best == nullptr || rank(*stream) > rank(*best)) best = stream;
  }
  return best;
}

double Demuxer::duration() const { return std::max(0.0, static_cast<double>(format_->duration) / AV_TIME_BASE); }

bool Demuxer::states_length() const {
  return format_->duration_estimation_method == AVFMT_DURATION_FROM_STREAM && duration() > 0 &&
         !is_fragmented(*format_, main_stream(AVMEDIA_TYPE_VIDEO));
}

double Demuxer::seconds(const AVStream& stream, int64_t timestamp) const {
  const int64_t start = format_->start_time == AV_NOPTS_VALUE ? 0 : format_->start_time;
  const int64_t start_tick = av_rescale_q(start, {1, AV_TIME_BASE}, stream.time_base);
  return (static_cast<double>(timestamp) - static_cast<double>(start_tick)) * av_q2d(stream.time_base);
}

bool Demuxer::read(const AVStream& stream, AVPacket& packet) {
  if (const av::Owned<AVPacket> held = std::move(held_)) {
    av_packet_unref(&packet);
    av_packet_move_ref(&packet, held.get());
    return true;
  }
  constexpr int kMaxFailuresInARow = 100;
  for (int failures = 0; failures < kMaxFailuresInARow;) {
    av_packet_unref(&packet);
    const int result = av_read_frame(format_.get(), &packet);
    if (result == AVERROR_EOF) return false;
    if (result < 0) {
      ++failures;
      continue;
    }
    if (const int64_t timestamp = std::max(packet.pts, packet.dts); timestamp != AV_NOPTS_VALUE) {
      const AVRational tick = format_->streams[packet.stream_index]->time_base;
      const double end = (static_cast<double>(timestamp) + static_cast<double>(packet.duration)) * av_q2d(tick);
      if (reached_ > 0) longest_step_ = std::max(longest_step_, end - reached_);
      reached_ = std::max(reached_, end);
    }
    if (packet.stream_index != stream.index) continue;
    if (failures > 0) packet.flags |= AV_PKT_FLAG_CORRUPT;
    return true;
  }
  read_failed_ = true;
  return false;
}

bool Demuxer::ended_early() const {
  if (read_failed_) return true;
  const int64_t file_size = avio_size(file_.get());
  double promised = format_->duration_estimation_method == AVFMT_DURATION_FROM_STREAM ? duration() : 0;
  for (AVStream* stream : streams_of(*format_)) {
    const AVIndexEntry* last = avformat_index_get_entry(stream, avformat_index_get_entries_count(stream) - 1);
    if (last != nullptr && last->pos >= file_size) return true;
    // FFmpeg shortens an AVI's duration to fit what is left of the file, but keeps its count of frames.
    if (std::string_view(format_->iformat->name) == "avi" && stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO) {
      promised = static_cast<double>(stream->nb_frames) * av_q2d(stream->time_base);
    }
  }
  // Containers round their length, and some do not say for how long the last frame stays.
  constexpr double kSlackSeconds = 0.3;
  return reached_ > 0 && reached_ + longest_step_ + kSlackSeconds < promised;
}

}  // namespace l1face
