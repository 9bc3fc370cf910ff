#include "engine/media/video/source_clock.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <span>

#include "engine/media/video/decoding.h"

extern "C" {
#include <libavutil/timecode.h>
}

namespace l1face {
namespace {

bool is_rate(AVRational rate) { return rate.num > 0 && rate.den > 0; }

AVRational standard_rate(double rate) {
  constexpr auto kRates = std::to_array<AVRational>(
      {{24000, 1001}, {24, 1}, {25, 1}, {30000, 1001}, {30, 1}, {48, 1}, {50, 1}, {60000, 1001}, {60, 1}});
  /// So that a phone's 29.92 counts as 29.97, and not as half of 59.94.
  constexpr double kCostOfAMultiple = 1e-5;
  return std::ranges::min(kRates, {}, [&](AVRational standard) {
    const double ratio = std::max(av_q2d(standard) / rate, rate / av_q2d(standard)), multiple = std::round(ratio);
    return std::abs(std::log(ratio / multiple)) + kCostOfAMultiple * multiple;
  });
}

/// QuickTime keeps it in a track with a rate of its own, and other containers with the video or the file.
std::optional<AVTimecode> stated_timecode(const AVFormatContext& format, AVRational rate) {
  const AVDictionaryEntry* tag = av_dict_get(format.metadata, "timecode", nullptr, 0);
  for (const AVStream* stream : std::views::reverse(std::span(format.streams, format.nb_streams))) {
    const AVDictionaryEntry* own = av_dict_get(stream->metadata, "timecode", nullptr, 0);
    if (own == nullptr) continue;
    tag = own;
    if (stream->codecpar->codec_type == AVMEDIA_TYPE_DATA && is_rate(stream->avg_frame_rate))
      rate = stream->avg_frame_rate;
  }
  AVTimecode stated{};
  if (tag == nullptr || av_timecode_init_from_string(&stated, rate, tag->value, nullptr) != 0) return std::nullopt;
  return stated;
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
  const AVRational rate = standard_rate(is_rate(own) ? av_q2d(own) : SourceClock().rate());
  SourceClock clock{rate.num, rate.den};
  if (const std::optional<AVTimecode> stated = stated_timecode(demuxer.format(), is_rate(own) ? own : rate)) {
    const int64_t counted_a_second = std::llround(clock.rate());
    clock.drops_frames = (stated->flags & AV_TIMECODE_FLAG_DROPFRAME) != 0 && counted_a_second % 30 == 0;
    clock.first_frame = std::max(stated->start, 0) * counted_a_second / stated->fps;
  }
  if (video.start_time != AV_NOPTS_VALUE) clock.first_time = std::max(demuxer.seconds(video, video.start_time), 0.0);
  clock.has_sound = demuxer.main_stream(AVMEDIA_TYPE_AUDIO) != nullptr;
  return clock;
}

}  // namespace l1face
