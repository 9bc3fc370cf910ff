#include <l1face/timecode.h>

#include <fmt/format.h>

#include <cmath>

namespace l1face {

std::string timecode(double seconds) {
  const int64_t hundredths = std::llround(seconds * 100);
  const int64_t minutes = hundredths / 6000;
  const std::string rest = fmt::format("{:02}.{:02}", hundredths / 100 % 60, hundredths % 100);
  if (minutes < 60) return fmt::format("{}:{}", minutes, rest);
  return fmt::format("{}:{:02}:{}", minutes / 60, minutes % 60, rest);
}

}  // namespace l1face
