#include <l1face/preview.h>

#include <charconv>

#include "engine/media/exif.h"
#include "engine/media/media_kind.h"
#include "engine/media/video/demuxer.h"

namespace l1face {
namespace {

/// From text that starts as 2024-12-31 or 2024:12:31.
std::optional<std::chrono::sys_days> day_in(std::string_view text) {
  using namespace std::chrono;
  if (text.size() < 10) return std::nullopt;
  const auto field = [&](size_t at, size_t digits) {
    unsigned value = 0;
    const char* first = text.data() + at;
    return std::from_chars(first, first + digits, value).ptr == first + digits ? value : 0;
  };
  const year_month_day date{year(static_cast<int>(field(0, 4))), month(field(5, 2)), day(field(8, 2))};
  const bool clock_was_never_set = date == 1970y / January / 1 || date == 1904y / January / 1 || date.year() < 1800y;
  return date.ok() && !clock_was_never_set ? std::optional<sys_days>(date) : std::nullopt;
}

std::optional<std::chrono::sys_days> day_filmed(const std::filesystem::path& file) {
  const Demuxer header = Demuxer::header_of(file);
  // Apple's tag and "date" go by the clock of the place. The last is in UTC, and tools set it when they copy a video.
  for (const char* name : {"com.apple.quicktime.creationdate", "date", "creation_time"}) {
    const AVDictionaryEntry* tag = av_dict_get(header.format().metadata, name, nullptr, 0);
    if (const auto day = day_in(tag == nullptr ? "" : tag->value)) return day;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::chrono::sys_days> day_taken(const std::filesystem::path& file) try {
  return media_kind(file) == MediaKind::photo ? day_in(Exif::of_photo(file).time_taken()) : day_filmed(file);
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace l1face
