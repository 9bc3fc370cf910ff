// Times for people to read.
//
//   std::puts(l1face::timecode(appearance.start).c_str());
//
// Threads: any thread may call it.
#pragma once

#include <string>

namespace l1face {

/// A time as a player shows it, to a hundredth of a second: "1:05.20", or "2:01:05.20" from an hour on.
std::string timecode(double seconds);

}  // namespace l1face
