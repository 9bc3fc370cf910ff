#include "engine/media/stated_day.h"

extern "C" {
#include <libavutil/parseutils.h>
}

#include <charconv>
#include <ctime>

#include "engine/media/video/demuxer.h"

namespace l1face {

StatedDay day_in(std::string_view text) {
  using namespace std::chrono;
  if (text.size() < 10) return std::nullopt;
  const auto field = [&](size_t at, size_t digits) {
    unsigned value = 0;
    const char* first = text.data() + at;
    return std::from_chars(first, first + digits, value).ptr == first + digits ? value : 0;
  };
  const year_month_day date{year(static_cast<int>(field(0, 4))), month(field(5, 2)), day(field(8, 2))};
  const bool clock_was_never_set = date == 1970y / January / 1 || date == 1904y / January / 1 || date.year() < 1800y;
  return date.ok() && !clock_was_never_set ? StatedDay(date) : std::nullopt;
}

StatedDay local_day(std::time_t moment) {
  std::tm local{};
  std::array<char, sizeof "2024-12-31"> text{};
  if (localtime_r(&moment, &local) == nullptr || std::strftime(text.data(), text.size(), "%F", &local) == 0)
    return std::nullopt;
  return day_in(text.data());
}

StatedDay day_filmed(const std::filesystem::path& video) {
  using namespace std::chrono;
  const Demuxer header = Demuxer::header_of(video);
  const auto tag = [&](const char* name) -> std::string {
    const AVDictionaryEntry* entry = av_dict_get(header.format().metadata, name, nullptr, 0);
    return entry == nullptr ? "" : entry->value;
  };
  // Tools set the last of these when they copy a video.
  for (const char* name : {"com.apple.quicktime.creationdate", "date", "creation_time"}) {
    const std::string time = tag(name), offset = tag("com.samsung.android.utc_offset");
    if (!day_in(time)) continue;
    int64_t utc = 0, epoch = 0;  // The latter is when 1970 began in that place.
    if (!time.ends_with('Z') || av_parse_time(&utc, time.c_str(), 0) < 0) return day_in(time);
    if (offset.empty() || av_parse_time(&epoch, ("1970-01-01T00:00:00" + offset).c_str(), 0) < 0)
      return local_day(utc / AV_TIME_BASE);
    return floor<days>(sys_time<microseconds>(microseconds(utc - epoch)));
  }
  return std::nullopt;
}

}  // namespace l1face
