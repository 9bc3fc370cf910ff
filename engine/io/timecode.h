#pragma once

#include <string>

namespace l1face {

/// A time as a player shows it, to a hundredth of a second: "1:05.20", or "2:01:05.20" from an hour on.
std::string timecode(double seconds);

}  // namespace l1face
