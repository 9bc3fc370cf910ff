#include "engine/media/video/source_clock.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "engine/media/video/decoding.h"

extern "C" {
#include <libavutil/timecode.h>
}

namespace l1face {
namespace {

AVRational standard_rate(double rate) {
  constexpr auto kRates = std::to_array<AVRational>(
      {{24000, 1001}, {24, 1}, {25, 1}, {30000, 1001}, {30, 1}, {48, 1}, {50, 1}, {60000, 1001}, {60, 1}});
  /// So that a phone's 29.92 counts as 29.97, and not as half of 59.94.
  constexpr double kCostOfAMultiple = 1e-5;
  return std::ranges::min(kRates, {}, [&](AVRational standard) {
    const double ratio = av_q2d(standard) / rate, multiple = std::max(1.0, std::round(ratio));
    return std::abs(std::log(ratio / multiple)) + kCostOfAMultiple * multiple;
  });
}

/// QuickTime keeps it in a track of its own, and other containers with the video or the file.
const char* stated_timecode(const AVFormatContext& format) {
  for (const AVStream* stream : std::span(format.streams, format.nb_streams)) {
    if (const AVDictionaryEntry* tag = av_dict_get(stream->metadata, "timecode", nullptr, 0)) return tag->value;
  }
  const AVDictionaryEntry* tag = av_dict_get(format.metadata, "timecode", nullptr, 0);
  return tag != nullptr ? tag->value : "";
}

}  // namespace

int64_t SourceClock::frame_at(double time) const {
  return first_frame + std::llround(std::max(time - first_time, 0.0) * rate());
}

std::string SourceClock::timecode(int64_t frame) const {
  AVTimecode clock{};
  const int flags = drops_frames ? AV_TIMECODE_FLAG_DROPFRAME : 0;
  av_timecode_init(&clock, {frames, seconds}, flags, 0, nullptr);
  std::array<char, AV_TIMECODE_STR_SIZE> text{};
  return av_timecode_make_string(&clock, text.data(), static_cast<int>(frame));
}

SourceClock source_clock(const std::filesystem::path& file) {
  const Demuxer demuxer(file);
  AVStream& video = video_stream(demuxer, file);
  const AVRational own = av_guess_frame_rate(&demuxer.format(), &video, nullptr);
  const AVRational rate = standard_rate(own.num > 0 && own.den > 0 ? av_q2d(own) : SourceClock().rate());
  SourceClock clock{rate.num, rate.den};
  if (AVTimecode stated{};
      av_timecode_init_from_string(&stated, rate, stated_timecode(demuxer.format()), nullptr) == 0) {
    clock.drops_frames = (stated.flags & AV_TIMECODE_FLAG_DROPFRAME) != 0;
    clock.first_frame = std::max(stated.start, 0);
  }
  if (video.start_time != AV_NOPTS_VALUE) clock.first_time = std::max(demuxer.seconds(video, video.start_time), 0.0);
  clock.has_sound = demuxer.main_stream(AVMEDIA_TYPE_AUDIO) != nullptr;
  return clock;
}

}  // namespace l1face
