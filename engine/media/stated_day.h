// The days that a photo's or a video's own tags state. Any thread may call these.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string_view>

namespace l1face {

using StatedDay = std::optional<std::chrono::sys_days>;

/// From text that starts as 2024-12-31 or 2024:12:31. A clock that was never set states none.
StatedDay day_in(std::string_view text);
/// The day of a moment in this machine's time zone.
StatedDay local_day(std::time_t moment);
/// By the clock of the place if the video tells that, and else by this machine's. Throws if it cannot be read.
StatedDay day_filmed(const std::filesystem::path& video);

}  // namespace l1face
