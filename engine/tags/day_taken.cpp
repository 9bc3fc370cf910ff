#include <l1face/preview.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "engine/core/files.h"
#include "engine/media/exif.h"
#include "engine/media/media_kind.h"
#include "engine/media/stated_day.h"
#include "engine/tags/sidecars.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

/// XMP may give only a year, or a month, as for an old print. That counts as its first day.
StatedDay day_in_xmp(const std::string& time) { return day_in(time + "-01-01"); }

StatedDay day_taken_in(const XmpSource& source) {
  for (const char* property : kXmpTimesTaken) {
    if (const StatedDay day = day_in_xmp(source.stated(property))) return day;
  }
  return std::nullopt;
}

/// Google Takeout cuts long names short, and puts the number of "a(1).jpg" last. An edited copy shares the original's.
std::vector<fs::path> takeout_paths(const fs::path& file) {
  constexpr size_t kLongestStem = 46;
  constexpr std::string_view kEdited = "-edited";
  std::string stem = file.stem();
  const size_t bracket = stem.ends_with(')') ? std::min(stem.rfind('('), stem.size()) : stem.size();
  const std::string number = stem.substr(bracket), extension = file.extension();
  stem.resize(bracket);
  if (stem.ends_with(kEdited)) stem.resize(stem.size() - kEdited.size());
  stem += extension;
  std::vector<fs::path> paths;
  for (const char* middle : {".supplemental-metadata", ""}) {
    paths.push_back(file.parent_path() / ((file.filename().native() + middle).substr(0, kLongestStem) + ".json"));
    paths.push_back(file.parent_path() / (stem + middle).substr(0, kLongestStem).append(number).append(".json"));
  }
  return paths;
}

StatedDay day_in_takeout(const fs::path& file) {
  constexpr uintmax_t kMaxBytes = 1 << 20;
  for (const fs::path& path : takeout_paths(file)) {
    std::error_code ignored;
    if (const uintmax_t size = fs::file_size(path, ignored); size == 0 || size > kMaxBytes) continue;
    try {
      const std::string digits = nlohmann::json::parse(read_file(path, kMaxBytes)).at("photoTakenTime").at("timestamp");
      std::time_t moment = 0;
      std::from_chars(digits.data(), digits.data() + digits.size(), moment);
      if (moment != 0) return local_day(moment);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it is unreadable, or another program's.
    }
  }
  return std::nullopt;
}

StatedDay own_day_of_photo(const fs::path& photo) {
  const Exif exif = Exif::of_photo(photo);
  if (const StatedDay day = day_in(exif.time_taken())) return day;
  const XmpSource own{.packet = XmpPacket::from_photo(photo)};
  if (const StatedDay day = day_taken_in(own)) return day;
  if (const StatedDay day = day_in(exif.time_digitised())) return day;
  return day_in_xmp(own.stated("xmp:CreateDate"));
}

}  // namespace

std::optional<std::chrono::sys_days> day_taken(const fs::path& file) try {
  const bool is_photo = media_kind(file) == MediaKind::photo;
  StatedDay created;
  for (const XmpSource& sidecar : read_sidecars(file, [](const Error& /*the file may tell*/) {})) {
    if (sidecar.kind == XmpSource::Kind::anothers) continue;
    if (const StatedDay day = day_taken_in(sidecar)) return day;
    if (!created) created = day_in_xmp(sidecar.stated("xmp:CreateDate"));
  }
  const StatedDay own = is_photo ? own_day_of_photo(file) : day_filmed(file), takeout = day_in_takeout(file);
  // Takeout's time has no zone, so only a difference of more than a day is a correction.
  if (takeout && (!own || std::chrono::abs(*takeout - *own) > std::chrono::days(1))) return takeout;
  return own ? own : created;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace l1face
