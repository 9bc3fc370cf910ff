// What the server's long jobs share.
#pragma once

#include <sys/resource.h>

#include <array>
#include <string>
#include <vector>

namespace l1face::server {

inline constexpr std::array kJobStateNames{"running", "done", "stopped", "failed"};

/// Leaves this thread, and on Linux those that it starts, what the cameras and the page do not need.
inline void yield_to_the_page() {
  constexpr int kNiceness = 10;
  setpriority(PRIO_PROCESS, 0, kNiceness);
}

/// A job's status is asked for every second, and has to stay small.
inline void shorten(std::vector<std::string>& problems) {
  constexpr size_t kMostListed = 100;
  const size_t count = problems.size();
  if (count <= kMostListed) return;
  problems.resize(kMostListed);
  problems.push_back("and " + std::to_string(count - kMostListed) + " more, which `l1face scan` lists");
}

}  // namespace l1face::server
